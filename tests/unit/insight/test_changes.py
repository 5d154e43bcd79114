import functools
import json
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.gpu import Gpu, GpuFacts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import NodeFacts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.changes import changes_since
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state import changes as history
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.changes import (
    record_changes,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from support.node import read, remove
from unit.insight.machines import DMI, GPU, NIC, adapter, build, hang_tool, rewrite

START = datetime(2030, 1, 1, tzinfo=timezone.utc)


class Site:
    """Each sighting is a day after the last."""

    def __init__(self, folder):
        self.folder, self.time, self.facts = folder, START, {}

    def see(self, host, facts, *, dies=False, days=1):
        """Whether the run reports a change."""
        self.time += timedelta(days=days)
        state = State(str(self.folder))
        record_changes(state, host, self.facts.get(host), facts, 90)
        if not dies:
            self.facts[host] = facts
        return bool(state.changes)

    def changes(self, since=START):
        return [each[1:6] for each in changes_since(State(str(self.folder)), self.facts, since)]

    def file(self, host):
        return Path(self.folder, "hosts", host, "changes.json")


@pytest.fixture
def site(tmp_path, monkeypatch):
    site = Site(tmp_path)
    monkeypatch.setattr(history, "now", lambda: site.time)
    return site


def gpus(*serials):
    """In slots 0, 1 and so on; None leaves one empty."""
    devices = tuple(Gpu(str(slot), "nvidia", serial=serial) for slot, serial in enumerate(serials) if serial)
    return NodeFacts(gpu=GpuFacts(on_bus=len(devices), devices=devices))


@functools.cache
def h100(*disturbances):
    machine = build()
    for disturb in disturbances:
        disturb(machine)
    return read(machine).facts


def unprivileged(machine):
    remove(machine, "product_serial")
    remove(machine, "product_uuid")


def no_drivers(machine):
    hang_tool(machine)
    for part in ("proc/driver/nvidia", "sys/module/nvidia", "infiniband"):
        remove(machine, part)


def no_sysfs(machine):
    no_drivers(machine)
    remove(machine, "sys/")


def new_parts(machine):
    rewrite(machine, f"{machine.number('serial', GPU):013}", "777")
    machine.put(adapter(machine, "mlx5_0"), node_guid="0000:0000:0000:0777")
    machine.put(DMI, product_serial="S777", product_uuid="u777")


def test_an_unchanged_host_has_no_file(site):
    assert [site.see("n1", h100()) for __ in range(2)] == [False, False]
    assert not site.file("n1").exists()


@pytest.mark.parametrize("blind", [hang_tool, unprivileged, no_drivers, no_sysfs])
def test_a_blind_run_is_no_change(site, blind):
    for facts in (h100(blind), h100(), h100(blind), h100(blind), h100(), h100()):
        assert not site.see("n1", facts)
    assert not site.file("n1").exists()


@pytest.mark.parametrize("blind", [hang_tool, unprivileged, no_drivers, no_sysfs])
def test_a_swap_is_found_across_a_blind_run(site, blind):
    for facts in (h100(), h100(new_parts, blind), h100(new_parts)):
        site.see("n1", facts)
    assert sorted(each[1:4] for each in site.changes()) == [
        ("swapped", f"GPU {GPU}", "777"),
        ("swapped", f"NIC {NIC}", "0000:0000:0000:0777"),
        ("swapped", "board", "u777"),
        ("swapped", "server", "S777"),
    ]


def test_updates(site):
    def update(machine):
        rewrite(machine, "580.105.08", "590.1.2")
        machine.put(adapter(machine, "mlx5_0"), fw_ver="28.43.1014")
        machine.put(DMI, bios_version="2.0")

    assert [site.see("n1", facts) for facts in (h100(), h100(update), h100(update))] == [False, True, False]
    assert [(event, part, detail) for __, event, part, __, detail in site.changes()] == [
        ("changed", "BIOS", "version 1.8.2 to 2.0"),
        ("changed", f"NIC {NIC}", "firmware 28.41.1000 to 28.43.1014"),
        ("changed", "nvidia driver", "version 580.105.08 to 590.1.2"),
    ]


def test_added_lost_and_swapped_come_latest_first(site):
    for facts in (gpus("a"), gpus("a", "b"), gpus(None, "b"), gpus(None, "c")):
        site.see("n1", facts)
    expected = [
        ("n1", "swapped", "GPU 1", "c", "in place of b"),
        ("n1", "lost", "GPU 0", "a", ""),
        ("n1", "added", "GPU 1", "b", ""),
    ]
    assert (site.changes(), site.changes(START + timedelta(days=3))) == (expected, expected[:2])


@pytest.mark.parametrize("order", [("n1", "n2"), ("n2", "n1")])
def test_a_move_is_one_change_whichever_host_is_asked_first(site, order):
    site.see("n1", gpus("a", "b"))
    site.see("n2", gpus("c"))
    for host in order:
        site.see(host, {"n1": gpus("a"), "n2": gpus("b")}[host])
    assert site.changes() == [("n2", "moved", "GPU 0", "b", "from n1, GPU 1, in place of c")]


def test_two_cards_change_places(site):
    site.see("n1", gpus("a", "b"))
    site.see("n1", gpus("b", "a"))
    assert [each[1:4] for each in site.changes()] == [("moved", "GPU 0", "b"), ("moved", "GPU 1", "a")]


def test_a_card_that_comes_back_has_not_moved(site):
    for facts in (gpus(), gpus("a"), gpus(), gpus("a"), gpus(None, "a"), gpus()):
        site.see("n1", facts)
    assert [each[1] for each in site.changes()] == ["lost", "moved", "added", "lost", "added"]


def test_a_move_is_found_by_uuid_while_the_tool_hangs(site):
    def with_gpu(**identity):
        return replace(gpus(), gpu=GpuFacts(on_bus=1, devices=(Gpu("0", "nvidia", **identity),)))

    site.see("n1", with_gpu(serial="a", uuid="GPU-a"))
    site.see("n2", gpus())
    site.see("n1", gpus())
    site.see("n2", with_gpu(uuid="GPU-a"))
    assert site.changes() == [("n2", "moved", "GPU 0", "a", "from n1, GPU 0")]


def slot(**identity):
    return NodeFacts(gpu=GpuFacts(on_bus=1, devices=(Gpu("0", "nvidia", **identity),)))


def test_a_part_that_came_while_the_tool_hung_gets_its_serial(site):
    for facts in (slot(serial="a", uuid="GPU-a"), slot(uuid="GPU-b")):
        site.see("n1", facts)
    first = ("n1", "swapped", "GPU 0", "b", "in place of a")
    assert site.changes() == [(*first[:3], "GPU-b", first[4])]
    assert not site.see("n1", slot(serial="b", uuid="GPU-b"))
    assert site.changes() == [first]
    site.see("n1", slot(serial="c", uuid="GPU-c"))
    assert site.changes() == [("n1", "swapped", "GPU 0", "c", "in place of b"), first]


def test_a_part_that_came_without_a_driver_gets_its_serial_and_no_other(site):
    for facts in (gpus(), slot(), gpus(), slot(), slot(serial="b")):
        site.see("n1", facts)
    assert [(each[1], each[3]) for each in site.changes()] == [("added", "b"), ("lost", None), ("added", None)]


def test_a_run_that_dies_before_storing_the_facts_neither_loses_nor_repeats(site):
    site.see("n1", gpus("a"))
    site.see("n1", gpus("b"), dies=True)
    site.see("n1", gpus("b"))
    assert site.changes() == [("n1", "swapped", "GPU 0", "b", "in place of a")]


def test_old_changes_go_without_being_a_change(site):
    site.see("n1", gpus("a"))
    site.see("n1", gpus("b"))
    assert (site.see("n1", gpus("b"), days=90), len(site.changes())) == (False, 1)
    assert (site.see("n1", gpus("b")), site.changes()) == (False, [])


@pytest.mark.parametrize("text", ["{", '{"format": 1, "changes": [{"time": "2030-01-02", "event": "lost"}]}'])
def test_a_damaged_file_is_named_and_then_set_aside(site, text):
    for host in ("n1", "n2"):
        site.see(host, gpus("a" + host))
        site.see(host, gpus())
    site.file("n1").write_text(text)
    state = State(str(site.folder))
    assert [each.host for each in changes_since(state, ["n1", "n2"], START)] == ["n2"]
    assert [str(site.file("n1")) in warning for warning in state.warnings] == [True]
    site.see("n1", gpus())
    assert site.file("n1").with_suffix(".json.damaged").read_text() == text


def test_a_newer_format_is_refused(site):
    site.file("n1").parent.mkdir(parents=True)
    site.file("n1").write_text(json.dumps({"format": 99}))
    with pytest.raises(RackwiseError, match="format 99"):
        site.see("n1", gpus())


def test_history_days():
    assert Variables({}.get).history_days == 90
    with pytest.raises(RackwiseError, match="rackwise_history_days"):
        assert Variables({"rackwise_history_days": 0}.get).history_days
