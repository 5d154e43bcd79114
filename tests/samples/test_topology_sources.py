"""Model files, NetQ replies and LLDP tables, against the answers that come with them."""

from collections import Counter

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.formats.lldp_tables import (
    parse_tables,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.model import (
    parse_model,
)
from unit.sources.surveys import fabrics, find


def model_places(samples, name):
    path = samples / "topology/models" / name
    hosts = [claim.names[0] for claim in parse_model(path.read_text(), name)]
    return find("model", hosts, model_files=str(path)).placements.values()


def tables(samples, name):
    return parse_tables((samples / "topology/lldp" / name).read_text(), name)


def heard(samples, name):
    (table,) = tables(samples, name)
    return Counter(neighbour.name for neighbour in table.neighbours)


@pytest.mark.parametrize(
    ("name", "leaves", "domains"),
    [
        ("small-tree.yaml", 2, [3] * 2),
        ("medium.yaml", 4, [2] * 4),
        ("nvl72.yaml", 4, [18] * 4),
        ("large.yaml", 12, [8] * 12),
        ("dual-xclr-irregular.yaml", 29, [124, 131]),
    ],
)
def test_models(samples, name, leaves, domains):
    places = model_places(samples, name)
    assert len({place.fabric[0] for place in places}) == leaves
    assert list(Counter(place.domain for place in places).values()) == domains


@pytest.mark.parametrize(("domain", "odd"), [("domain-01", {3: 0, 13: 0, 4: 7}), ("domain-02", {11: 0, 15: 5})])
def test_irregular_racks(samples, domain, odd):
    places = model_places(samples, "dual-xclr-irregular.yaml")
    racks = Counter(int(place.sub_domain[-2:]) for place in places if place.domain == domain)
    assert [racks[rack] for rack in range(1, 17)] == [odd.get(rack, 9) for rack in range(1, 17)]


def test_netq(samples):
    expected = {f"dgx-0{n}": f"net-unit-l{1 if n <= 4 else 2} net-unit-s1" for n in range(1, 9)}
    found = find("netq", [*expected, "node1", "node2"], netq_files=list(map(str, samples.glob("topology/netq/*.json"))))
    assert fabrics(found) == {**expected, "node1": "", "node2": ""}
    assert found.placements["node1"].domain == found.placements["node2"].domain
    assert found.placements["node1"].domain is not None
    assert found.notes == ()


def test_a_real_host_is_placed_on_its_leaf(samples):
    names = heard(samples, "spectrum-x-host.json")
    assert (sorted(names.values()), names["spcx-qa-spc06-02"]) == ([1, 16, 32], 32)
    found = find("lldp", "spectrum-x-host", lldp_files=str(samples / "topology/lldp/spectrum-x-host.json"))
    assert fabrics(found) == {"spectrum-x-host": "spcx-qa-spc06-02"}


def test_sonic(samples):
    names = heard(samples, "sonic-switch.json")
    assert (names.total(), names["switch13"], names[None]) == (33, 31, 1)
    assert tables(samples, "sonic-switch.json")[0].owner == "arc-switch1025"
    assert list(heard(samples, "sonic-nameless-chassis.json").items()) == [(None, 1), ("switch13", 1)]


def test_cumulus(samples):
    sees = {table.owner: {each.name for each in table.neighbours} for table in tables(samples, "cumulus-clos.output")}
    assert (len(sees), sum(not names for names in sees.values())) == (14, 4)
    for switch in ("leaf01", "leaf02", "leaf03", "leaf04", "exit01", "exit02"):
        assert sees[switch] >= {"spine01", "spine02"}
    assert all(other in sees[one] for one, other in [("leaf01", "leaf02"), ("leaf03", "leaf04"), ("exit01", "exit01")])
    assert sees["edge01"] == {"exit01", "exit02"}
    found = find("lldp", "edge01 server101", lldp_files=str(samples / "topology/lldp/cumulus-clos.output"))
    assert list(found.placements) == ["edge01"]
    assert len(found.placements["edge01"].fabric) >= 2


@pytest.mark.parametrize(
    ("name", "count"),
    [("none.json", 0), ("none.json0", 0), ("one.json", 1), ("two.json", 2), ("two.json0", 2), ("two.keyvalue", 2)],
)
def test_lldpd_forms(samples, name, count):
    (table,) = tables(samples, f"sim-{name}")
    expected = [("eth0", "leaf1", "swp1"), ("eth1", "leaf2", "swp7")][:count]
    assert [(each.interface, each.name, each.port) for each in table.neighbours] == expected
