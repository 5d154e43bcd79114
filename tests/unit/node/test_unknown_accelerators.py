"""Functions of PCI class 1200 whose vendor we don't know. The ids are those of pci.ids."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.npu import bus, count
from support.node import OURS, model, read
from unit.health.test_npu_checks import outcome, statuses, write_config
from unit.slurm.test_node_resources import plan

from examples.simulated_fleet.machine import Machine

HAILO, XILINX = ("1e60", "2864"), ("10ee", "5004")


def fitted(machine, ids, drivers, pci_class="120000"):
    for index, driver in enumerate(drivers):
        machine.function(f"0000:f{index}:00.0", *ids, pci_class, driver=driver)
    return machine


@pytest.mark.parametrize("driver", [None, "hailo", "vfio-pci"])
def test_they_are_counted_by_vendor_id_and_need_no_driver(driver):
    machine = fitted(Machine(), HAILO, [driver] * 4)
    reading = read(machine)
    assert reading.labels(f"{OURS}npu.") == {"vendor": "1e60", "count": "4"}
    assert {device.kind for device in reading.facts.topology.devices} == {"accelerator"}
    assert {*statuses(machine), *statuses(machine, 4)} == {"pass", "skipped"}
    assert statuses(machine, 5)[:2] == ["fault", "fault"]


def test_one_that_lacks_the_driver_of_its_peers_warns():
    assert outcome(count, fitted(Machine(), HAILO, ["hailo", None])) == ("warn", "0000:f1:00.0")


def test_one_that_does_not_answer_is_a_fault_only_if_declared(tmp_path):
    root = write_config(fitted(Machine(), XILINX, [None]), tmp_path, "0000:f0:00.0", b"\xff" * 64)
    assert [outcome(bus, root, declared)[0] for declared in (None, 1)] == ["warn", "fault"]


def test_the_functions_of_one_card():
    machine = fitted(Machine(), XILINX, ["xclmgmt"])
    machine.function("0000:f0:00.1", "10ee", "5005", "120000", driver="xocl")
    assert (read(machine).facts.npu.on_bus, read(machine).facts.npu.cards) == (2, 1)


@pytest.mark.parametrize(
    ("ids", "pci_class"),
    [
        (("1002", "74a1"), "120000"),  # Instinct MI300X
        (("8086", "7d1d"), "120000"),  # Meteor Lake's NPU
        (("1022", "17f0"), "120000"),  # Strix's
        (("19e5", "a250"), "120000"),  # Kunpeng's compression engine
        (("177d", "a01a"), "120000"),  # ThunderX's
        (HAILO, "120100"),  # the class of SDXI's copy engines
    ],
)
def test_gpus_and_parts_of_processors_are_not_counted(ids, pci_class):
    assert read(fitted(Machine(), ids, [None], pci_class)).facts.npu.on_bus == 0


def test_a_stray_card_changes_neither_known_npus_nor_a_node_line():
    assert read(fitted(model("atom"), XILINX, [None])).facts.npu == read(model("atom")).facts.npu
    assert plan(fitted(model("h100"), XILINX, [None, "xocl"])).files == plan(model("h100")).files
