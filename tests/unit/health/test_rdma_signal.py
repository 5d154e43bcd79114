"""What RdmaLink makes of mlxlink's answer, and how it asks. The opcodes are those of mstflint's monitor_opcode."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma.link import CHECK
from support.checks import judge

from examples.simulated_fleet.adapters import add_connectx
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.oracle import answer_mlxlink
from examples.simulated_fleet.roce import add_bond, add_switchdev_rail, pull_cable

ADDRESS = "0000:14:00.0"
NOISY = {"Effective Physical BER": "1E-6"}
MINUTES = "Time Since Last Clear [Min]"


def node(name="mlx5_0"):
    machine = Machine()
    add_connectx(machine, name, ADDRESS)
    return machine


def query(device="mlx5_0", tool="mlxlink"):
    return (tool, "-d", device, "-c", "--json")


def status_of(changes):
    machine = node()
    answer_mlxlink(machine, "mlx5_0", changes)
    return judge(CHECK, machine).status


@pytest.mark.parametrize(
    ("symbol", "effective", "status"),
    [
        ("15E-255", "15E-255", "pass"),
        ("15E-255", "3E-12", "warn"),
        ("15E-255", "N/A", "pass"),
        ("2E-11", "15E-255", "fault"),
        ("N/A", "3E-12", "fault"),
        ("0E-0", "3E-12", "fault"),
        ("nan", "3E-12", "unknown"),
    ],
)
def test_the_symbol_rate_decides_where_there_is_one(symbol, effective, status):
    assert status_of({"Symbol BER": symbol, "Effective Physical BER": effective}) == status


@pytest.mark.parametrize(
    ("rate", "minutes", "status"),
    [("1E-11", "0.0", "warn"), ("1E-11", "0.2", "warn"), ("1E-11", "60.0", "fault"), ("1E-6", "0.0", "fault")],
)
def test_a_burst_in_a_short_measurement_only_warns(rate, minutes, status):
    assert status_of({"Symbol BER": rate, MINUTES: minutes}) == status


@pytest.mark.parametrize(
    ("opcodes", "status"),
    [
        ((68, 128, 1023), "unknown"),
        ((5, 9, 14, 23, 57, 70, 1026, 1030, 1031, 1042, 1053, 1063), "fault"),
        ((1, 2, 16, 32, 34, 1024, 1025, 1029, 1040, 1046, 1999), "warn"),
    ],
)
def test_an_opcode_is_judged_by_its_class(opcodes, status):
    assert {status_of({"Status Opcode": str(each), "Recommendation": "Words"}) for each in opcodes} == {status}


@pytest.mark.parametrize("opcode", ["15", "17", "42", "48", "49", "52"])
def test_every_opcode_of_a_bad_signal_goes_by_the_raw_rate(opcode):
    said = {"Status Opcode": opcode, "Recommendation": "Words"}
    assert [status_of({**said, "Raw Physical BER": rate}) for rate in ("3E-8", "3E-6")] == ["warn", "fault"]


def test_mstlink_stands_in_for_mlxlink():
    machine = node()
    machine.answer(query(), installed=False)
    answer_mlxlink(machine, "mlx5_0", NOISY, tool="mstlink")
    assert judge(CHECK, machine).status == "fault"
    machine.answer(query(tool="mstlink"), timed_out=True)
    assert judge(CHECK, machine)[:2] == ("unknown", f"NIC mlx5_0 {ADDRESS}: mstlink is unresponsive")


@pytest.mark.parametrize("name", ["mlx5_0", "rail0"])
def test_a_capture_that_asked_for_the_module_too_still_replays(name):
    machine = node(name)
    answer_mlxlink(machine, name, NOISY)
    machine.calls["mlxlink", "-d", name, "-m", "-c", "--json"] = call = machine.calls.pop(query(name))
    call["argv"] = ["mlxlink", "-d", name, "-m", "-c", "--json"]
    assert judge(CHECK, machine).status == "fault"


@pytest.mark.parametrize("tool", ["mlxlink", "mstlink"])
def test_a_recording_may_have_the_address_in_place_of_the_name(tool):
    machine = node()
    answer_mlxlink(machine, ADDRESS, NOISY, tool=tool)
    assert judge(CHECK, machine).status == "fault"


def test_a_renamed_device_is_asked_about_by_its_address():
    machine = node("ibp20s0")
    machine.answer(query("ibp20s0"), exit_code=1, stderr="Unable to parse device name ibp20s0")
    answer_mlxlink(machine, ADDRESS, NOISY)
    assert judge(CHECK, machine).status == "fault"


def test_under_secure_boot_the_tool_goes_through_fwctl_or_sysfs_decides():
    machine = node()
    machine.answer(query(), exit_code=1, stderr='-E- Failed to open device: "mlx5_0", No such file or directory')
    machine.put("sys/kernel/security", lockdown="[none] integrity confidentiality")
    assert judge(CHECK, machine).status == "unknown"
    machine.put("sys/kernel/security", lockdown="none [integrity] confidentiality")
    assert judge(CHECK, machine).status == "pass"
    machine.put(f"{machine.links[f'sys/bus/pci/devices/{ADDRESS}']}/fwctl/fwctl3", dev="234:3")
    answer_mlxlink(machine, "/dev/fwctl/fwctl3", NOISY)
    assert judge(CHECK, machine).status == "fault"


def test_a_tool_that_is_older_than_the_adapter_leaves_it_to_sysfs():
    machine = node()
    machine.answer(query(), exit_code=1, stderr="-E- Device is not supported")
    assert judge(CHECK, machine).status == "pass"


def test_each_member_of_a_bond_is_asked_about_unless_it_is_down():
    machine = Machine()
    add_bond(machine, 0, ADDRESS, (), 0)
    answer_mlxlink(machine, ADDRESS)
    answer_mlxlink(machine, "0000:14:00.1", NOISY)
    message = f"NIC mlx5_bond_0 {ADDRESS}: ens0f1: its effective bit error rate is 1e-06"
    assert judge(CHECK, machine)[:2] == ("fault", message)
    pull_cable(machine, "ens0f1")
    assert judge(CHECK, machine).status == "warn"


def test_each_plane_of_a_switchdev_rail_is_asked_about_on_its_own_function():
    machine = Machine()
    add_switchdev_rail(machine, 0, "0002", 0)
    for plane in range(4):
        answer_mlxlink(machine, f"0002:03:00.{plane}", NOISY if plane == 2 else {})
    verdict = judge(CHECK, machine)
    assert (verdict.status, "rdma_p2_rail0: its effective" in verdict.message) == ("fault", True)
