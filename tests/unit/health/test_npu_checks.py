"""NpuCount, NpuBus and NpuStatus on synthetic machines."""

import json

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.npu import bus, count, status
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.npu.probe import VENDORS
from support.checks import judge
from support.node import folder_of, model, remove

from examples.simulated_fleet.machine import PCI, Machine

SMI = ("rbln-smi", "-j")
FIRST, SECOND = "0000:13:00.0", "0000:2b:00.0"


def outcome(module, machine, npus=None):
    verdict = judge(module.CHECK, machine, {"npu": {"count": npus}})
    return verdict.status, *(entity.address for entity in verdict.entities)


def statuses(machine, npus=None):
    return [outcome(module, machine, npus)[0] for module in (count, bus, status)]


def edit_first_row(machine, **changes):
    """Without changes, the row is dropped."""
    reply = json.loads(machine.calls[SMI]["stdout"])
    row = reply["devices"].pop()
    reply["devices"] += [{**row, **changes}] if changes else []
    machine.answer(SMI, json.dumps(reply))


def write_config(machine, root, address, content):
    (machine.write(root) / folder_of(machine, address) / "config").write_bytes(content)
    return root


@pytest.mark.parametrize(("name", "npus"), [("atom", 8), ("atom_max", 32), ("rebel", 4)])
def test_the_simulated_fleet_is_healthy(name, npus):
    assert statuses(model(name), npus) == statuses(model(name)) == ["pass"] * 3


def test_a_node_without_npus():
    machine = model("cpu")
    assert (statuses(machine), statuses(machine, 4)) == (["skipped"] * 3, ["fault", "fault", "skipped"])
    remove(machine, PCI)
    assert statuses(machine, 4) == ["unknown", "unknown", "skipped"]


@pytest.mark.parametrize("vendor", VENDORS, ids=lambda vendor: vendor.name)
def test_every_vendors_npus_are_counted_and_need_a_driver_and_the_bus(vendor, tmp_path):
    machine, device_id = Machine(), next(iter(vendor.products))
    machine.function(FIRST, vendor.vendor_id, device_id, "120000", driver=vendor.kernel_module or "devdrv")
    assert [outcome(count, machine, npus)[0] for npus in (None, 1, 2)] == ["pass", "pass", "fault"]
    machine.function(SECOND, vendor.vendor_id, device_id, "120000")
    assert outcome(count, machine) == ("fault", SECOND)
    assert outcome(bus, write_config(machine, tmp_path, FIRST, b"\xff" * 64)) == ("fault", FIRST)


def test_a_device_that_the_tool_lacks_is_a_fault_unless_it_is_split_or_a_guests():
    machine = model("atom")
    edit_first_row(machine)
    assert outcome(count, machine) == ("fault", FIRST)
    machine.link(f"{folder_of(machine, FIRST)}/driver", "sys/bus/pci/drivers/vfio-pci")
    assert outcome(count, machine, 8) == ("pass",)
    machine.link(f"{folder_of(machine, FIRST)}/driver", "sys/bus/pci/drivers/rebellions")
    machine.virtual_functions(FIRST, "1221", 4)
    assert outcome(count, machine, 8) == ("pass",)


def test_a_device_that_left_the_bus_is_named_with_its_serial():
    machine = model("atom")
    remove(machine, f"{PCI}/{FIRST}")
    verdict = judge(bus.CHECK, machine)
    assert verdict[:2] == ("fault", f"NPU {FIRST} (serial {machine.number('card', 0):016}): has left the PCI bus")


@pytest.mark.parametrize(
    ("number", "text", "verdict"),
    [
        (1, "normal", "warn"),
        (2, "normal", "warn"),
        (3, "normal", "fault"),
        (3, "init", "warn"),
        (4, "N/A", "fault"),
        (0, "fault", "fault"),
        (0, "abnormal", "fault"),
        (0, "nor", "unknown"),
        ("", "normal", "unknown"),
    ],
)
def test_rebellions_status(number, text, verdict):
    machine = model("atom")
    machine.put("sys/class/rebellions/rbln0", status=number)
    edit_first_row(machine, status=text)
    assert outcome(status, machine) == (verdict, FIRST)


@pytest.mark.parametrize("answer", [{"timed_out": True}, {"stdout": '{"devices": [{"npu"'}])
def test_a_tool_without_an_answer_is_unknown_and_hides_no_fault(answer):
    machine = model("atom")
    machine.answer(SMI, **answer)
    assert statuses(machine, 8) == ["pass", "pass", "unknown"]
    machine.put("sys/class/rebellions/rbln1", status=4)
    assert outcome(status, machine) == ("fault", SECOND)


def test_either_source_of_status_will_do_but_not_neither():
    machine = model("atom")
    remove(machine, "/status")
    assert outcome(status, machine) == ("pass",)
    machine.answer(SMI, installed=False)
    assert outcome(status, machine)[0] == "unknown"
    machine = model("atom")
    machine.answer(SMI, installed=False)
    assert outcome(status, machine) == ("pass",)
    remove(machine, "sys/class/rebellions")
    assert outcome(status, machine)[0] == "unknown"


@pytest.mark.parametrize(
    ("name", "state", "verdict"), [("atom", "P12", "fault"), ("atom", "P10", "warn"), ("rebel", "P10", "pass")]
)
def test_performance_states_are_atoms_alone(name, state, verdict):
    machine = model(name)
    edit_first_row(machine, pstate=state)
    assert outcome(status, machine)[0] == verdict


@pytest.mark.parametrize(
    ("text", "verdict"), [("Operational", "pass"), ("In reset", "warn"), ("Needs reset", "fault"), ("", "unknown")]
)
def test_gaudi_status(text, verdict):
    machine = Machine()
    machine.put(machine.function(FIRST, "1da3", "1020", "120000", driver="habanalabs"), status=text)
    assert outcome(status, machine)[0] == verdict
