"""Tiers of switches from synthetic cabling."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.labels.syntax import is_valid_value
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.fabric.tiers import Cabling, place_hosts
from hypothesis import given
from hypothesis import strategies as st


def railed(sizes=(4, 4), rails=4, planes=False):
    """Group ``a`` has the hosts a0, a1... and the leaves A0, A1..."""
    hosts, links = {}, set()
    for group, size in zip("abcd", sizes, strict=False):
        leaves = [f"{group.upper()}{rail}" for rail in range(rails)]
        hosts |= {f"{group}{number}": set(leaves) for number in range(size)}
        links |= {(leaf, f"S{spine}{leaf[1] if planes else ''}") for leaf in leaves for spine in range(2)}
    return hosts, links


def paths(hosts, links, previous=None, **options):
    switches = {switch: switch for part in (*links, *hosts.values()) for switch in part}
    placements = place_hosts(Cabling(switches, links, hosts, {}), previous or {}, **options).placements
    return placements if previous is not None else {host: place.fabric for host, place in placements.items()}


def tier(found, level):
    groups = {}
    for host, path in sorted(found.items()):
        groups.setdefault(path[level], []).append(host)
    return [" ".join(hosts) for hosts in groups.values()]


def assert_two_groups(found):
    assert tier(found, 0) == ["a0 a1 a2 a3", "b0 b1 b2 b3"]
    assert len({path[1:] for path in found.values()}) == 1
    assert {len(path) for path in found.values()} == {2}


@pytest.mark.parametrize("planes", [False, True])
@pytest.mark.parametrize("plugs", [{"A1", "A2", "A3"}, {"A3"}, {"B0", "A1", "A2", "A3"}])
def test_a_missing_or_miscabled_rail_changes_no_group(plugs, planes):
    hosts, links = railed(planes=planes)
    assert_two_groups(paths(hosts | {"a0": plugs}, links))


@pytest.mark.parametrize("rails", [1, 4])
def test_a_management_host_fuses_no_groups(rails):
    hosts, links = railed(rails=rails)
    found = paths(hosts | {"ufm": {"A0", "B0", "M"}}, links | {("M", "S0")})
    assert found.pop("ufm")
    assert_two_groups(found)


def test_empty_leaves_and_leaf_pairs_make_no_tier():
    hosts, links = railed()
    assert_two_groups(paths(hosts, links | {("E", "S0"), ("E", "S1"), ("E", "A0"), ("A0", "A1"), ("A2", "B2")}))


def test_a_host_on_a_spine_stays():
    hosts, links = railed()
    found = paths(hosts | {"login": {"S0"}}, links)
    assert found.pop("login") == found["a0"][1:]
    assert_two_groups(found)


@pytest.mark.parametrize("rails", [1, 4])
def test_storage_stays_apart(rails):
    hosts, links = railed(rails=rails)
    found = paths({host: plugs | {"0"} for host, plugs in hosts.items()} | {"oss": {"0"}}, links)
    assert not set(found.pop("oss")) & set(found["a0"])
    assert_two_groups(found)


def test_unlinked_fabrics_share_no_switch_and_linked_ones_do():
    hosts = {"a0": {"A"}, "b0": {"B"}}
    assert paths(hosts, set()) == {"a0": ("A",), "b0": ("B",)}
    assert tier(paths(hosts, {("A", "B")}), 1) == ["a0 b0"]


def test_three_tiers():
    hosts = {leaf.lower(): {leaf} for leaf in "ABCD"}
    links = {(leaf, f"{pod}{n}") for pod, leaves in (("P", "ABE"), ("Q", "CD")) for leaf in leaves for n in range(2)}
    found = paths(hosts, links | {(f"{pod}{n}", f"T{n}") for pod in "PQ" for n in range(2)})
    assert (tier(found, 1), tier(found, 2)) == (["a b", "c d"], ["a b c d"])


def test_spines_that_reach_only_some_leaves_are_one_tier():
    links = {("A", "S0"), ("B", "S0"), ("B", "S1"), ("C", "S1"), ("C", "S2"), ("A", "S2")}
    found = paths({leaf.lower(): {leaf} for leaf in "ABC"}, links)
    assert len({path[1:] for path in found.values()}) == 1
    assert {len(path) for path in found.values()} == {2}


@given(st.lists(st.integers(3, 6), min_size=1, max_size=4), st.integers(2, 8), st.booleans(), st.booleans(), st.data())
def test_names_survive_the_loss_or_swap_of_any_switch(sizes, rails, planes, is_swapped, data):
    hosts, links = railed(sizes, rails, planes)
    if rails > 2:
        hosts["a0"].remove(f"A{data.draw(st.integers(0, rails - 1))}")
    gone = data.draw(st.sampled_from(sorted({switch for link in links for switch in link})))
    new = {gone: "new"} if is_swapped else {}
    after = paths(
        {host: {new.get(each, each) for each in plugs} - {gone} for host, plugs in hosts.items()},
        {link for link in ((new.get(one, one), new.get(other, other)) for one, other in links) if gone not in link},
        expect_rails=True,
    )
    assert after == paths(hosts, links, expect_rails=True)
    assert len(tier(after, 0)) == len(sizes)


def test_earlier_names_survive_departures_and_arrivals():
    hosts, links = railed()
    before = paths(hosts, links, {})
    hosts["a"] = hosts.pop("b0")
    hosts["c0"] = hosts["b1"]
    hosts["a0"] = {"C0", "C1"}
    after = paths(hosts, links | {("C0", "S0"), ("C1", "S0")}, before)
    assert (after["a1"], after["b1"], after["a"]) == (before["a1"], before["b1"], before["b1"])
    assert after["a0"].fabric[0] not in (before["a1"].fabric[0], before["b1"].fabric[0])


SWITCHES = st.sampled_from(["A", "B", "C", "D", "E", "spine", "?", "x" * 70])


@given(
    st.dictionaries(st.text("abé ", min_size=1, max_size=3), st.sets(SWITCHES, min_size=1, max_size=3)),
    st.sets(st.tuples(SWITCHES, SWITCHES)),
)
def test_any_cabling_gives_a_tree(hosts, links):
    hosts = {f"{host}1": plugs for host, plugs in hosts.items()}
    found = paths(hosts, links)
    assert found.keys() == hosts.keys()
    assert found == paths(dict(reversed(hosts.items())), {link[::-1] for link in links})
    above = {}
    for path in found.values():
        for index, name in enumerate(path):
            assert name
            assert is_valid_value(name)
            assert above.setdefault(name, path[index + 1 :]) == path[index + 1 :]
