"""Display cards beside compute GPUs. The ids are those of pci.ids."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.check import fault
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.expect import Expect
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.judging import examine
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.known_faults import latest_status
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.reader import read_clock, take_reading
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import plain_facts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Entity
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.gpu import probe
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.decode import read_facts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.components import compare, sighting_of
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.record import digest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.hardware import hardware_of
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.site.nodes import (
    NodeChoices,
    SlurmHost,
    describe_nodes,
)
from support.gpus import CHECKS, NEEDS, address, log, set_xml, statuses, unbind, unplug, verdict
from support.node import NFD, OURS, model, read

from examples.simulated_fleet.nvidia import H100, Card, add_nvidia

SLOT = "0000:03:00.0"
UNSERVED = {
    "GT 710": ("10de", "128b", "030000", None),
    "GT 710 on nouveau": ("10de", "128b", "030000", "nouveau"),
    "Quadro P4000, which the open driver lacks": ("10de", "1bb1", "030000", None),
    "RTX A4000 on nouveau": ("10de", "24b0", "030000", "nouveau"),
    "Radeon HD 5450": ("1002", "68f9", "030000", "radeon"),
    "Radeon Pro WX 2100": ("1002", "6995", "030000", "amdgpu"),
    "Radeon Pro W6400": ("1002", "7422", "030000", None),
    "Raphael": ("1002", "164e", "030000", "amdgpu"),
    "Strix": ("1002", "150e", "038000", None),
}


def graphics(name, device_id):
    return H100._replace(name=name, device_id=device_id, pci_class="030000")


T400, A6000, RTX4090 = graphics("NVIDIA T400", "1fb2"), graphics("NVIDIA RTX A6000", "2230"), graphics("4090", "2684")
A100 = H100._replace(name="NVIDIA A100 80GB PCIe", device_id="20b5")


def beside(name, vendor, device_id, pci_class, driver):
    machine = model(name)
    machine.function(SLOT, vendor, device_id, pci_class, driver=driver)
    return machine


def serving(*products):
    machine = model("cpu")
    add_nvidia(machine, [Card(product, address(index)) for index, product in enumerate(products)])
    return machine


def labels(reading):
    """NFD's describe the bus, and rightly show the card."""
    return {key: value for key, value in reading.labels(gpu_selectors=True).items() if not key.startswith(f"{NFD}pci-")}


def node_lines(facts, earlier=None):
    nodes, notes = describe_nodes([SlurmHost("n", facts, NodeChoices())], earlier or {}, "package", frozenset())
    return nodes, bool(notes)


def as_once_gathered(machine, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(probe, "set_display_cards_apart", lambda facts: facts)
        return read(machine).facts


@pytest.mark.parametrize("name", ["h100", "mi300x"])
@pytest.mark.parametrize("card", UNSERVED.values(), ids=UNSERVED)
def test_a_console_card_changes_nothing(name, card):
    machine = beside(name, *card)
    found, plain = read(machine), read(model(name))
    assert [each.address for each in found.facts.gpu.display_cards] == [SLOT]
    assert replace(found.facts.gpu, display_cards=()) == plain.facts.gpu
    assert labels(found) == labels(plain)
    assert node_lines(found.facts) == node_lines(plain.facts)
    assert statuses(machine, count=8) == statuses(model(name), count=8)


@pytest.mark.parametrize("card", [T400, graphics("NVIDIA DGX Display", "1fb0"), graphics("DGX Display", "ffff")])
def test_a_card_that_the_tool_lists_is_in_no_count_and_no_check(card):
    machine = set_xml(serving(card, *[H100] * 4), 0, gpu_recovery_action="Reset", current_link_width="1x")
    log(machine, f"NVRM: Xid (PCI:{address(0)[:-2]}): 79, GPU has fallen off the bus.")
    reading = read(machine)
    assert reading.labels(f"{OURS}gpu.") == {"vendor": "nvidia", "on-bus": "4", "usable": "4", "mixed": "false"}
    assert reading.labels()["nvidia.com/gpu.mode"] == "compute"
    assert node_lines(reading.facts)[0]["n"].fields["Gres"] == "gpu:nvidia_h100_80gb_hbm3:4"
    assert set(statuses(machine, count=4, nvlinks=18, pcie_width=16).values()) == {"pass", "skipped"}


@pytest.mark.parametrize(
    ("products", "count", "mixed"),
    [
        ((T400, T400), "2", "false"),
        ((RTX4090, RTX4090, T400), "2", "false"),
        ((RTX4090, A6000), "2", "true"),
        ((A100, A6000, RTX4090), "3", "true"),
        ((A100, graphics("NVIDIA L40", "26b5")), "2", "true"),
        ((RTX4090, graphics("NVIDIA GeForce RTX 3060", "2504")), "2", "true"),
        ((H100, A6000, RTX4090), "1", "false"),
        ((A100, graphics("NVIDIA A16", "25b6")), "2", "true"),
    ],
)
def test_compute_cards_count_whatever_their_class(products, count, mixed):
    found = read(serving(*products)).labels(f"{OURS}gpu.")
    assert (found["on-bus"], found["mixed"]) == (count, mixed)


def test_a_compute_card_still_needs_its_driver():
    assert verdict("GpuCount", unbind(serving(RTX4090, A6000), 1)).status == "fault"
    assert read(unbind(serving(RTX4090, RTX4090), 1, "nouveau")).facts.gpu.on_bus == 2


def test_a_console_card_does_not_stand_in_for_a_lost_gpu():
    machine = unplug(unbind(model("h100_console"), 5), 5)
    assert [verdict(name, machine, count=8).status for name in ("GpuCount", "GpuBus")] == ["fault", "fault"]
    before, __ = node_lines(read(model("h100_console")).facts)
    assert node_lines(read(machine).facts, before) == (before, True)


@pytest.mark.parametrize("machine", [model("h100_console"), serving(T400, H100, H100)])
def test_a_record_that_has_the_card_among_its_gpus(machine, monkeypatch):
    old, new = as_once_gathered(machine, monkeypatch), read(machine).facts
    stored = plain_facts(old)
    del stored["rackwise_gpu"]["display_cards"]
    assert old.gpu.on_bus == new.gpu.on_bus + 1
    assert read_facts(stored) == new
    assert digest(stored, datetime.now(UTC)).accelerators == (H100.name,) * new.gpu.on_bus
    assert hardware_of(read_facts(stored)).description == f"{new.gpu.on_bus} x {H100.name}"
    assert compare(sighting_of(old), sighting_of(new))[0] == []
    assert node_lines(new, node_lines(old)[0]) == node_lines(new)


def test_a_fault_that_was_once_pinned_on_the_card_ends(tmp_path):
    host, check = Host(str(model("h100_console").write(tmp_path))), CHECKS["GpuCount"]
    reading = take_reading(host, read_clock(host, 0, 0), NEEDS, Expect(), {})
    known = fault("is on the bus, but its driver does not serve it", "reboot", Entity("gpu", SLOT))
    assert latest_status(known, examine(check, reading, Expect(), check.limits)) == "pass"


@pytest.mark.parametrize("device_id", ["2571", "28b0", "2184", "1eb1", "24b0", "27b0"])
def test_a_mid_range_card_beside_headless_gpus_is_for_a_display_served_or_not(device_id):
    machine = serving(A100, A100, graphics("NVIDIA RTX", device_id))
    assert verdict("GpuCount", machine, count=2).status == "pass"
    assert verdict("GpuCount", unbind(machine, 2)).status == "pass"


def test_switches_show_a_baseboard_whatever_its_gpus_are_called():
    machine = serving(H100._replace(name="NVIDIA Graphics Device"), A6000)
    machine.function("0000:05:00.0", "10de", "22a3", "068000")
    facts = read(machine).facts
    assert [card.product for card in facts.gpu.display_cards] == [A6000.name]


def test_an_unbound_large_card_beside_headless_gpus_is_a_fault_only_if_the_count_needs_it():
    machine = unbind(serving(A100, A100, A6000), 2)
    assert [verdict("GpuCount", machine, count=count).status for count in (None, 2, 3)] == ["warn", "pass", "fault"]
    assert statuses(machine, count=2) == statuses(serving(A100, A100), count=2)
    machine.put("proc", uptime="20 0")
    assert verdict("GpuCount", machine, count=3).status == "unknown"


def test_a_card_that_has_left_the_bus_does_not_make_display_cards_of_its_like():
    machine = unplug(serving(*[graphics("NVIDIA RTX A4000", "24b0")] * 3), 2)
    del machine.calls[("nvidia-smi", "-q", "-x")]
    assert read(machine).facts.gpu.display_cards == ()
