import itertools
import json
import zlib

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import plain_facts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Entity
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.times import now
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.record import digest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.outliers import Outlier
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.rails import (
    leaves_of,
    miswired_rails,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.wiring import load_wiring
from support.node import read
from unit.insight.machines import NIC, build
from unit.insight.wired import survey

from examples.simulated_fleet.infiniband import Network, rail_leaves


def railed(rails=4, **sizes):
    """By host and adapter, its leaf. Host a1 has mlx5_0 on the leaf a-r0."""
    return {
        (f"{group}{number + 1}", f"mlx5_{rail}"): f"{group}-r{rail}"
        for group, size in (sizes or {"a": 4, "b": 4}).items()
        for number in range(size)
        for rail in range(rails)
    }


def dump(cables):
    network = Network()
    for leaf in sorted(set(cables.values())):
        network.link(leaf, "spine")
    for (host, adapter), leaf in cables.items():
        network.plug(zlib.crc32(f"{host} {adapter}".encode()), f"{host} {adapter}", leaf)
    return network.dump()


def sheet(cables):
    rows = [f"{host},{adapter},{leaf},{number}" for number, ((host, adapter), leaf) in enumerate(cables.items())]
    rows += [f"{leaf},99,spine,{number}" for number, leaf in enumerate(sorted(set(cables.values())))]
    return "\n".join(["source device,source port,destination device,destination port", *rows])


def tables(cables):
    hosts = {host: [] for host, __ in cables}
    for (host, adapter), leaf in cables.items():
        hosts[host].append({"name": adapter, "chassis": [{"id": [{"value": leaf}], "name": [{"value": leaf}]}]})
    return json.dumps([{"hostname": host, "data": {"lldp": [{"interface": links}]}} for host, links in hosts.items()])


def look(folder, cables, source="infiniband", hosts=None, **others):
    text = {"infiniband": dump, "cabling": sheet, "lldp": tables}[source](cables)
    return survey(folder, hosts or sorted({host for host, __ in cables}), text, source, **others)


def nic(name):
    return [Entity("nic", name=name, port=1)]


@pytest.mark.parametrize("source", ["infiniband", "cabling", "lldp"])
def test_two_swapped_cables_are_one_outlier(tmp_path, source):
    assert miswired_rails(*look(tmp_path, railed(), source)) == []
    wiring, placements = look(tmp_path, railed() | {("a2", "mlx5_1"): "a-r3", ("a2", "mlx5_3"): "a-r1"}, source)
    assert miswired_rails(wiring, placements) == [
        Outlier("a2", "rail cabling", ("mlx5_1", "mlx5_3"), "a-r3, a-r1", "a-r1, a-r3", 3, placements["a1"].fabric[0])
    ]
    assert leaves_of(wiring, "a2", nic("mlx5_1")) == ("a-r3",)


@pytest.mark.parametrize(("rails", "a", "b"), [(2, 3, 3), (2, 8, 3), (4, 3, 8), (4, 8, 3), (8, 4, 4)])
def test_a_cable_in_any_wrong_leaf_is_named_and_moves_no_host(tmp_path, rails, a, b):
    cables = railed(rails, a=a, b=b)
    __, before = look(tmp_path, cables)
    for host, leaf in itertools.product(("a1", "b2"), sorted(set(cables.values()))):
        wiring, placements = look(tmp_path, cables | {(host, "mlx5_1"): leaf})
        expected = [] if leaf == cables[host, "mlx5_1"] else [(host, ("mlx5_1",), leaf)]
        assert [(each.host, each.devices, each.value) for each in miswired_rails(wiring, placements)] == expected
        assert placements == before


@pytest.mark.parametrize(
    "cables",
    [
        {(host, adapter): host[0] for host, adapter in railed()},
        {(host, adapter): host[0] for host, adapter in railed()} | {("a1", "mlx5_0"): "b"},
        {(host, adapter): f"r{(int(host[1]) + int(adapter[-1])) % 4}" for host, adapter in railed(a=8)},
        railed(a=2) | {("a1", "mlx5_0"): "a-r1", ("a1", "mlx5_1"): "a-r0"},
        railed() | {("login", "mlx5_0"): "a-r2"},
    ],
    ids=["one leaf each", "one leaf each and a stray", "any leaf", "two hosts", "a host with one port"],
)
def test_no_alarm_without_rails_to_go_by(tmp_path, cables):
    assert miswired_rails(*look(tmp_path, cables)) == []


def test_a_storage_fabric_may_group_the_hosts_otherwise(tmp_path):
    cables = railed(a=8, b=8)
    network = Network()
    for number, host in enumerate(sorted({host for host, __ in cables})):
        network.plug(number + 1, f"{host} mlx5_9", f"s{number // 7}")
    for leaf in range(3):
        network.link(f"s{leaf}", "s-spine")
    (tmp_path / "storage").write_text(network.dump())
    wiring, placements = look(
        tmp_path, cables, rackwise_infiniband_files=[str(tmp_path / "input"), str(tmp_path / "storage")]
    )
    assert (miswired_rails(wiring, placements), leaves_of(wiring, "a8", nic("mlx5_9"))) == ([], ("s1",))


@pytest.mark.parametrize("rails", [1, 4])
def test_a_dead_leaf_is_remembered_until_its_hosts_are_forgotten(tmp_path, rails):
    cables = railed(rails)
    __, before = look(tmp_path, cables)
    alive = {end: leaf for end, leaf in cables.items() if leaf != "a-r0"}
    for __ in range(2):
        wiring, placements = look(tmp_path, alive, hosts=list(before))
        assert (leaves_of(wiring, "a3", nic("mlx5_0")), miswired_rails(wiring, placements)) == (("a-r0",), [])
    wiring, __ = look(tmp_path, alive, hosts=list(before), rackwise_topology_forget="a3")
    assert leaves_of(wiring, "a3", nic("mlx5_0")) == ()


def test_a_dead_leaf_is_remembered_after_a_run_that_lacked_its_host(tmp_path):
    cables = railed(4)
    __, before = look(tmp_path, cables)
    alive = {end: leaf for end, leaf in cables.items() if leaf != "a-r0"}
    look(tmp_path, alive, hosts=[host for host in before if host != "a3"])
    wiring, __ = look(tmp_path, alive, hosts=list(before))
    assert leaves_of(wiring, "a3", nic("mlx5_0")) == ("a-r0",)


def test_records_name_the_adapters_that_the_dump_does_not(tmp_path):
    machine, network = build(), Network()
    network.add_host(machine, rail_leaves(machine, "a"), spines=1, described=False)
    records = {"n1": digest(plain_facts(read(machine).facts), now())}
    wiring, __ = survey(tmp_path, ["n1"], network.dump(), records=records)
    renamed = Entity("nic", NIC, "mlx5_7", 1)
    assert leaves_of(wiring, "n1", [renamed, Entity("gpu", NIC), *nic("mlx5_2")]) == ("leaf-a-r0", "leaf-a-r2")
    assert leaves_of(wiring, "n2", [renamed]) == ()


def test_damaged_wiring_is_named(tmp_path):
    (tmp_path / "wiring.json").write_text('{"format": 1, "cablings": [3]}')
    state = State(str(tmp_path))
    assert load_wiring(state) == {}
    assert "wiring.json is damaged" in state.warnings[0]
