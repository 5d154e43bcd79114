"""RdmaLink on synthetic machines."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma.link import CHECK
from support.checks import judge
from support.node import model, remove

from examples.simulated_fleet.adapters import add_rdma_device
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.models import MODELS
from examples.simulated_fleet.oracle import answer_mlxlink

EIGHT = {"rdma": {"ports": 8, "rate_gbps": 400}}
NAMED = {"rdma": {"devices": [f"mlx5_{number}" for number in range(8)]}}
DOWN = {"state": "1: DOWN", "phys_state": "2: Polling", "rate": "10 Gb/sec (4X SDR)"}
BAD_SIGNAL = {"Status Opcode": "15", "Recommendation": "Bad signal integrity"}


def mlxlink(device):
    return ("mlxlink", "-d", device, "-c", "--json")


def h100(**ports):
    machine = model("h100")
    for name, files in ports.items():
        machine.put(machine.links[f"sys/class/infiniband/{name}"] + "/ports/1", **files)
    return machine


def outcome(machine, expect=None, **limits):
    verdict = judge(CHECK, machine, expect, **limits)
    return verdict.status, *(entity.name for entity in verdict.entities)


@pytest.mark.parametrize("name", MODELS)
def test_the_simulated_fleet_is_healthy(name):
    assert judge(CHECK, model(name))[:2] == ("pass", "All RDMA links are up")


@pytest.mark.parametrize("expect", [EIGHT, NAMED, {"rdma": {"ports": 8}}])
def test_a_dead_rail_is_named_and_its_rate_ignored(expect):
    verdict = judge(CHECK, h100(mlx5_0=DOWN), expect)
    assert verdict[:3] == ("fault", "NIC mlx5_0 0000:14:00.0: is DOWN (Polling)", "check-link")


@pytest.mark.parametrize(("expect", "status"), [(EIGHT, "fault"), (NAMED, "fault"), (None, "warn")])
def test_a_slow_rail(expect, status):
    assert outcome(h100(mlx5_3={"rate": "200 Gb/sec (4X HDR)"}), expect) == (status, "mlx5_3")


def test_width():
    assert outcome(h100(mlx5_3={"rate": "100 Gb/sec (1X NDR)"})) == ("fault", "mlx5_3")
    split = h100(mlx5_3={"rate": "400 Gb/sec (2X XDR)"})
    assert (outcome(split, EIGHT), outcome(split, EIGHT, width=4)) == (("pass",), ("fault", "mlx5_3"))


@pytest.mark.parametrize("expect", [EIGHT, NAMED, None])
def test_a_front_end_port_that_is_disabled_by_design(expect):
    assert outcome(h100(mlx5_8={**DOWN, "phys_state": "3: Disabled"}), expect) == ("pass",)


def test_an_undeclared_port_that_is_down_only_warns():
    assert outcome(h100(mlx5_1=DOWN)) == ("warn", "mlx5_1")


def test_a_port_that_no_subnet_manager_has_configured():
    assert outcome(h100(mlx5_1={"state": "2: INIT"}), EIGHT) == ("fault", "mlx5_1")


def test_an_adapter_that_is_gone():
    machine = h100()
    remove(machine, "infiniband/mlx5_4")
    assert judge(CHECK, machine, EIGHT)[:2] == ("fault", "found 7 of the 8 fabric ports expected")
    assert outcome(machine, NAMED) == ("fault", "mlx5_4")


@pytest.mark.parametrize(("expect", "status"), [(EIGHT, "fault"), (NAMED, "fault"), (None, "unknown")])
def test_an_adapter_whose_ports_are_gone(expect, status):
    machine = h100()
    remove(machine, "mlx5_4/ports")
    assert outcome(machine, expect) == (status, "mlx5_4")


@pytest.mark.parametrize(("expect", "file"), [(EIGHT, "state"), (NAMED, "state"), (EIGHT, "rate")])
def test_an_unreadable_port_is_unknown_and_hides_no_fault(expect, file):
    assert outcome(h100(mlx5_1={file: "N/A"}), expect) == ("unknown", "mlx5_1")
    assert outcome(h100(mlx5_1={file: "N/A"}, mlx5_2=DOWN), expect) == ("fault", "mlx5_2")


def test_links_get_time_to_come_up():
    machine = h100(mlx5_1=DOWN)
    machine.put("proc", uptime="90.0 100.0")
    assert outcome(machine, EIGHT) == ("unknown", "mlx5_1")


def test_a_node_without_adapters():
    statuses = [judge(CHECK, Machine(), expect).status for expect in (None, {"rdma": {"ports": 0}}, EIGHT)]
    assert statuses == ["skipped", "skipped", "fault"]


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"Physical state": "ETH_AN_FSM_ENABLE"}, "pass"),
        ({"State": "Polling"}, "fault"),
        ({**BAD_SIGNAL, "Raw Physical BER": "3E-6"}, "fault"),
        ({**BAD_SIGNAL, "Raw Physical BER": "3E-8"}, "warn"),
        ({**BAD_SIGNAL, "Raw Physical BER": "N/A"}, "fault"),
        ({"Status Opcode": "1030", "Recommendation": "Module is overheating"}, "fault"),
        ({"Effective Physical BER": "2E-9"}, "fault"),
        ({"Raw Physical BER": "2E-4"}, "warn"),
        ({"State": "N/A"}, "unknown"),
        ({"Recommendation": "N/A"}, "unknown"),
        ({"Effective Physical BER": "nan"}, "unknown"),
    ],
)
def test_signal_quality(changes, status):
    machine = h100()
    answer_mlxlink(machine, "mlx5_2", changes)
    assert outcome(machine, EIGHT)[0] == status


@pytest.mark.parametrize(
    "answer",
    [
        {"timed_out": True},
        {"exit_code": 1, "stderr": "-E- Failed to open device"},
        {"stdout": ""},
        {"stdout": "State : Active\nPhysical st"},
        {"stdout": '{"result": {"output": {"Operational Info": {"State": "Active"'},
        {"stdout": '{"result": {"output": {"Operational Info": {"State": "Active"}}}, "status": {"code": 1}}'},
        {"stdout": '{"result": {"output": {"Operational Info": {"State": "Active"}}}, "status": {"code": 0}}'},
        {"stdout": "Operational Info\n---\nState : Active\nAuto Negotiation : ON\n\nTroubleshooting Info\n---\n"},
        {"stdout": '{"result": {"output": []}, "status": {"code": 0}}'},
    ],
)
def test_an_mlxlink_without_an_answer_is_unknown_and_hides_no_fault(answer):
    machine = h100()
    machine.answer(mlxlink("mlx5_0"), **answer)
    assert outcome(machine, EIGHT) == ("unknown", "mlx5_0")
    answer_mlxlink(machine, "mlx5_5", {"Effective Physical BER": "1E-8"})
    assert outcome(machine) == ("fault", "mlx5_5")


def test_text_with_colours():
    machine = h100()
    text = "State : \x1b[32mActive\x1b[0m\nAuto Negotiation : ON\nRecommendation : \x1b[31m{}.\x1b[0m\n"
    machine.answer(mlxlink("mlx5_0"), text.format("No issue was observed"))
    machine.answer(mlxlink("mlx5_1"), text.format("Bad signal integrity"))
    assert outcome(machine, EIGHT) == ("fault", "mlx5_1")


def test_without_mlxlink_sysfs_decides_and_it_is_not_asked_again():
    machine = h100()
    machine.answer(mlxlink("mlx5_0"), installed=False)
    machine.answer(mlxlink("mlx5_1"), timed_out=True)
    assert outcome(machine, EIGHT) == ("pass",)


@pytest.mark.parametrize("is_virtual", [True, False])
def test_mlxlink_is_only_for_mellanox_physical_functions(is_virtual):
    machine = model("cpu")
    machine.answer(mlxlink("mlx5_0"), timed_out=True)
    if is_virtual:
        machine.put("sys/devices/pci0000:0b/0000:0b:00.0", device="0x101e")
    else:
        machine.function("0000:0b:00.0", "14e4", "1760", "020000", driver="bnxt_en")
    assert outcome(machine) == ("pass",)


def alike(count, link_layer, **odd):
    machine = Machine()
    for number in range(count):
        function = machine.function(f"0000:{0x10 + number:02x}:00.0", "15b3", "1021", "020700", driver="mlx5_core")
        add_rdma_device(machine, f"mlx5_{number}", function, link_layer, 400)
    machine.put(machine.links["sys/class/infiniband/mlx5_3"] + "/ports/1", **odd)
    return machine


def test_a_port_that_may_be_a_rail_warns():
    slow = alike(8, "Ethernet", rate="100 Gb/sec (4X EDR)")
    assert outcome(slow, {"rdma": {"rate_gbps": 400}}) == ("warn", "mlx5_3")
    assert outcome(alike(10, "InfiniBand", **DOWN), EIGHT) == ("warn", "mlx5_3")
    assert outcome(alike(10, "InfiniBand", **{**DOWN, "phys_state": "3: Disabled"}), EIGHT) == ("pass",)
