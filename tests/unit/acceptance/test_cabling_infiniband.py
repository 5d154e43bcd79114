"""The cabling audit, on a synthetic fabric: two racks of three hosts, with two rails and two spines."""

import json
import random
import re

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.scans import load_scans
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.fabric.scanning import scan_fabrics
from support.cabling import Delivery, adapter, facts_with, gist, guid_of, variables_of

from examples.simulated_fleet.infiniband import UNSET_DESCRIPTION, Network

HOSTS = [f"n{number}" for number in range(1, 7)]
RACK_A, RACK_B, ALL = "n1 n2 n3", "n4 n5 n6", " ".join(HOSTS)


def fabric(described=True):
    """A leaf has its spines in ports 1 and 2, and then its hosts. The plan has n1 in lines 2 and 3."""
    network = Network()
    for leaf in ("a0", "a1", "b0", "b1"):
        for spine in ("spine1", "spine2"):
            network.link(f"leaf-{leaf}", spine)
    for number, host in enumerate(HOSTS):
        for rail in range(2):
            description = f"{host} mlx5_{rail}" if described else UNSET_DESCRIPTION
            network.plug(guid_of(host, rail), description, f"leaf-{'ab'[number // 3]}{rail}", (host, f"mlx5_{rail}"))
    return network


PLAN = fabric().plan()


@pytest.fixture
def network():
    return fabric()


@pytest.fixture
def delivery(tmp_path):
    delivery = Delivery(tmp_path, HOSTS)
    for host in HOSTS:
        delivery.record(host, adapter(host, 0), adapter(host, 1))
    return delivery


@pytest.mark.parametrize("described", [True, False])
def test_a_fabric_as_planned_has_nothing_against_it(delivery, described):
    assert delivery.audit(PLAN, fabric(described).dump()) == []


def test_two_cables_swapped_on_a_host(delivery, network):
    network.swap_rails(["n1"], "mlx5_0", "mlx5_1")
    [found] = delivery.audit(PLAN, network.dump())
    assert found == (
        "fail",
        "Cabling",
        "Two cables are swapped: n1 mlx5_0 goes to leaf-a1 port 3, and n1 mlx5_1 to leaf-a0 port 3. "
        "The plan (plan.csv, lines 2, 3) has them the other way round. Swap them at n1.",
        ("n1",),
        "mlx5_0, mlx5_1",
        "0x0002c90300000100, 0x0002c90300000110",
    )


def test_a_rack_with_two_rails_swapped_is_one_objection(delivery, network):
    network.swap_rails(HOSTS[3:], "mlx5_0", "mlx5_1")
    [found] = delivery.audit(PLAN, network.dump())
    assert gist([found]) == [("fail", RACK_B)]
    assert "swapped on 3 hosts, n[4-6]: mlx5_0 goes to leaf-b1, and mlx5_1 to leaf-b0" in found.message


def test_a_swap_with_a_host_outside_the_run(delivery, network):
    network.swap(("n1", "mlx5_0"), ("n2", "mlx5_0"))
    [found] = delivery.audit(PLAN, network.dump(), hosts=["n2"])
    assert found.hosts == ("n2",)
    assert found.message.endswith("Swap them at leaf-a0.")
    assert delivery.audit(PLAN, network.dump(), hosts=["n3"]) == []


def test_three_cables_in_a_ring_are_no_swap(delivery, network):
    network.swap(("n1", "mlx5_0"), ("n2", "mlx5_0"))
    network.swap(("n2", "mlx5_0"), ("n3", "mlx5_0"))
    found = delivery.audit(PLAN, network.dump())
    assert gist(found) == [("fail", "n1"), ("fail", "n2"), ("fail", "n3")]
    assert found[0].message == (
        "A cable is in the wrong place: n1 mlx5_0 goes to leaf-a0 port 4, but the plan (plan.csv, line 2) has "
        "leaf-a0 port 3, which now has the cable of n3 mlx5_0. Move it there."
    )


def test_a_host_on_the_other_racks_leaves(delivery, network):
    network.move_host("n2", {"mlx5_0": "leaf-b0", "mlx5_1": "leaf-b1"})
    found = delivery.audit(PLAN, network.dump())
    assert [(each.hosts, each.part, each.serial) for each in found] == [
        (("n2",), "mlx5_0", "0x0002c90300000200"),
        (("n2",), "mlx5_1", "0x0002c90300000210"),
    ]


@pytest.mark.parametrize(("up", "remedy"), [(False, "Connect it"), (True, "leads to another fabric")])
def test_a_missing_cable(delivery, network, up, remedy):
    network.unplug("n1", "mlx5_1")
    delivery.record("n1", adapter("n1", 0), adapter("n1", 1, up=up))
    [found] = delivery.audit(PLAN, network.dump())
    assert (found.gravity, found.hosts, found.serial) == ("fail", ("n1",), "0x0002c90300000110")
    assert "missing: the plan (plan.csv, line 3) has one from n1 mlx5_1 to leaf-a1 port 3" in found.message
    assert remedy in found.message


def test_a_cable_in_the_hosts_other_adapter(delivery, network):
    network.unplug("n1", "mlx5_0")
    plan = PLAN.replace("n1,mlx5_0,leaf-a0,3\n", "").replace("n1,mlx5_1", "n1,mlx5_0")
    [found] = delivery.audit(plan, network.dump())
    assert "leaf-a1 port 3 goes to n1 mlx5_1, but the plan (plan.csv, line 2) has n1 mlx5_0." in found.message


def test_a_host_that_is_off_has_no_missing_cables(delivery, network):
    for host in ("n1", "n2"):
        network.unplug(host, "mlx5_0")
        network.unplug(host, "mlx5_1")
    delivery.silent = {"n1", "n2"}
    assert gist(delivery.audit(PLAN, network.dump())) == [("incomplete", "n1 n2")]


def test_uplinks_count_against_the_hosts_behind_them(delivery, network):
    network.unplug("leaf-a0", 1)
    network.swap(("leaf-b1", 1), ("leaf-b1", 2))
    missing, swapped = delivery.audit(PLAN, network.dump())
    assert gist([missing, swapped]) == [("fail", RACK_A), ("fail", RACK_B)]
    assert "one from leaf-a0 port 1 to spine1 port 1" in missing.message
    assert "leaf-b1 port 1 goes to spine2 port 4, and leaf-b1 port 2 to spine1 port 4" in swapped.message
    assert gist(delivery.audit(PLAN, network.dump(), hosts=["n5"])) == [("fail", "n5")]


@pytest.mark.parametrize(("end", "switch"), [(("leaf-a0", 1), "spine2"), (("spine1", 1), "leaf-b0")])
def test_an_uplink_with_one_end_moved(delivery, network, end, switch):
    network.move(*end, switch)
    [found] = delivery.audit(PLAN, network.dump())
    assert gist([found]) == [("fail", RACK_A)]
    assert f"wrong place: {end[0]} port 1 goes to {switch} port" in found.message


def test_a_cores_cable_counts_against_all_below(delivery, network):
    network.link("spine1", "core")
    network.link("spine2", "core")
    plan = network.plan()
    network.unplug("core", 1)
    assert gist(delivery.audit(plan, network.dump())) == [("fail", ALL)]


def test_extra_cables(delivery, network):
    network.link("leaf-b0", "spine1")
    network.link("leaf-a0", "leaf-a0")
    network.plug(0x77, "n1 mlx5_2", "leaf-a1")
    found = delivery.audit(PLAN, network.dump())
    assert [(" ".join(each.hosts), each.message.split(": ")[1].split(".")[0]) for each in found] == [
        (RACK_A, "leaf-a0 port 6 goes to leaf-a0 port 7"),
        (RACK_B, "leaf-b0 port 6 goes to spine1 port 5"),
        ("n1", "n1 mlx5_2 goes to leaf-a1 port 6"),
    ]


def test_what_the_plan_is_not_about_is_not_extra(delivery, network):
    network.plug(0x77, "n1 mlx5_2", "storage-leaf")
    network.plug(0x78, "old1 mlx5_0", "leaf-a0")
    network.link("old-leaf", "spine1")
    plan = PLAN + "n1,BMC,sw9,1\nn1,eno1,oob-a,2\n"
    [note] = delivery.audit(plan, network.dump())
    assert (note.gravity, note.hosts) == ("note", ())
    assert "were not checked: plan.csv, lines 22, 23." in note.message


def test_another_racks_uplink_counts_against_none_of_ours(delivery, network):
    network.plug(0x78, "old1 mlx5_0", "old-leaf")
    network.link("old-leaf", "spine1")
    network.link("old-leaf", "spine2")
    plan = network.plan().replace("old1,mlx5_0,old-leaf,1\n", "")
    network.unplug("old-leaf", 2)
    assert delivery.audit(plan, network.dump()) == []


@pytest.mark.parametrize(
    ("pattern", "spelling"),
    [
        (r"mlx5_(\d)", r"ib\1"),
        (r"mlx5_(\d)", r"MLX5_\1/1"),
        (r"mlx5_(\d)", r"mlx5_\1:1"),
        (r"mlx5_(\d)", lambda match: f"HCA-{int(match[1]) + 1}"),
        (r"mlx5_(\d)", lambda match: f"{0x1A + int(match[1]):02X}:00.0"),
        (r"n(\d),mlx5_(\d)", r"N\1.example.org,00-02-C9-03-00-00-0\1-\g<2>0"),
        (r"n(\d),mlx5_(\d)", r"n\1,0x2c90300000\1\g<2>0"),
        (r"(leaf-..)", r'"MF0;\1:MQM9700/U1"'),
        (r"leaf-..", lambda match: f"S-{Network().switch(match[0]).guid:016x}"),
        (r"leaf-..", lambda match: ":".join(re.findall("....", f"{Network().switch(match[0]).guid:016X}"))),
        (r",(\d)\b", r",P\1"),
        (r",(\d)\b", r",IB1/\1"),
        (r",(\d)\b", lambda match: f",1/{(int(match[1]) + 1) // 2}/{2 - int(match[1]) % 2}"),
        (r",(\d)\b", lambda match: f",sw{(int(match[1]) + 1) // 2}p{2 - int(match[1]) % 2}"),
    ],
)
def test_spellings(delivery, network, pattern, spelling):
    plan = re.sub(pattern, spelling, PLAN)
    assert delivery.audit(plan, network.dump()) == []
    network.swap(("n1", "mlx5_0"), ("n2", "mlx5_0"))
    assert gist(delivery.audit(plan, network.dump())) == [("fail", "n1 n2")]


def test_a_plan_that_names_cages(tmp_path):
    network, hosts = Network(), [f"n{number}" for number in range(1, 13)]
    for host in hosts:
        network.plug(guid_of(host, 0), f"{host} mlx5_0", "leaf")
    plan = "Host,HCA,Switch,Port\n" + "".join(f"n{2 * cage - cage % 2},mlx5_0,leaf,1/{cage}\n" for cage in range(1, 7))
    delivery, planned = Delivery(tmp_path, hosts), ["n1", "n4", "n5", "n8", "n9", "n12"]
    assert delivery.audit(plan, network.dump(), hosts=planned) == []
    network.swap(("n5", "mlx5_0"), ("n8", "mlx5_0"))
    assert gist(delivery.audit(plan, network.dump(), hosts=planned)) == [("fail", "n5 n8")]


def test_a_sheet_without_ports(delivery, network):
    plan = "Host,Leaf,Spine\nn[1-3],leaf-a[0-1],spine[1-2]\nn[4-6],leaf-b[0-1],spine[1-2]\n"
    network.link("leaf-a0", "spine1")
    [note] = delivery.audit(plan, network.dump())
    assert (note.gravity, note.hosts) == ("note", ())
    assert "names no ports of n[1-6]" in note.message
    network.swap(("n1", "mlx5_0"), ("n4", "mlx5_0"))
    network.unplug("leaf-b1", 2)
    assert gist(delivery.audit(plan, network.dump())) == [("fail", RACK_B), ("fail", "n1 n4"), ("note", "")]


@pytest.mark.parametrize(
    ("old", "new", "expected", "words"),
    [
        ("n1,", "m1,", [("incomplete", "n1"), ("note", "")], "no switch that was seen: m1."),
        (
            "leaf-a0",
            "leaf-x",
            [("incomplete", RACK_A)],
            "they lead to leaf-a0, and nothing was seen that is called leaf-x",
        ),
        ("spine2", "spine9", [("incomplete", ALL)], "called spine9"),
        ("n1,mlx5_0", "n1,Slot 4", [("incomplete", "n1")], "Slot 4 matches no port"),
        ("leaf-a0,3", "leaf-a0,4/17", [("incomplete", "n1")], "4/17 matches no port"),
        (
            "n1,mlx5_1",
            "n1,ib0",
            [("fail", "n1"), ("incomplete", "n1")],
            "another cable for n1 mlx5_0 (plan.csv, line 2)",
        ),
        ("leaf-a0,3", "leaf-q,3", [("fail", "n1")], "leaf-q port 3, though nothing of that name was seen"),
    ],
)
def test_names_that_match_nothing_are_said(delivery, network, old, new, expected, words):
    found = delivery.audit(PLAN.replace(old, new), network.dump())
    assert gist(found) == expected
    assert words in found[-1].message


def test_a_plan_without_uplinks_says_so(delivery, network):
    plan = "".join(line for line in PLAN.splitlines(keepends=True) if "spine" not in line)
    [note] = delivery.audit(plan, network.dump())
    assert note.message == "The plan has no uplinks of leaf-a[0-1],leaf-b[0-1], so they were not checked."


def test_a_plan_without_the_switches_ports_says_so(delivery, network):
    [note] = delivery.audit(PLAN.replace("To port", "Notes"), network.dump())
    assert "no ports of leaf-a[0-1],leaf-b[0-1], so any port" in note.message


def test_with_no_measurement_nothing_is_missing(delivery):
    found = delivery.audit(PLAN)
    assert {each.gravity for each in found} == {"incomplete"}
    assert {host for each in found for host in each.hosts} == set(HOSTS)
    assert len(found) <= 3


def scan(delivery, dump):
    failure = {"device": "mlx5_0", "port": 1, "problem": "timed out"}
    result = {"fabrics": [{**failure, "output": dump}] if dump else [], "failures": [] if dump else [failure]}
    delivery.new_run()
    variables = variables_of(infiniband_scan=True)
    scan_fabrics("n1", facts_with(adapter("n1", 0)), variables, delivery.state, delivery.notes, lambda *__: result)


def test_only_this_runs_scan_is_believed(delivery, network):
    good = network.dump()
    network.unplug("n2", "mlx5_0")
    network.unplug("leaf-b0", 1)
    scan(delivery, network.dump())
    assert gist(delivery.audit(PLAN, good)) == [("fail", "n2"), ("fail", RACK_B)]

    scan(delivery, None)
    found = delivery.audit(PLAN)
    assert {each.gravity for each in found} == {"incomplete"}
    assert all("was not made by this run" in each.message for each in found)
    assert delivery.audit(PLAN, good) == []


def test_a_scan_that_was_refused_leaves_the_stored_one_stale(delivery, network):
    scan(delivery, network.dump())
    for host in HOSTS[1:]:
        network.unplug(host, "mlx5_0")
        network.unplug(host, "mlx5_1")
    scan(delivery, network.dump())
    assert {each.gravity for each in delivery.audit(PLAN)} == {"incomplete"}


def test_a_stored_scan_without_port_numbers_opens_and_proves_nothing(delivery, network):
    scan(delivery, network.dump())
    [path] = (delivery.folder / "state/infiniband").glob("fabric-*.json")
    stored = json.loads(path.read_text())
    del stored["switch_cables"]
    for each in stored["adapters"]:
        del each["switch_port"]
    path.write_text(json.dumps(stored))
    delivery.new_run()
    [subnet] = load_scans(delivery.state).values()
    assert (len(subnet.adapters), len(subnet.links)) == (12, 8)
    assert all(each.gravity == "incomplete" and "no port numbers" in each.message for each in delivery.audit(PLAN))


def test_a_later_dump_of_the_same_switches_is_believed(delivery, network):
    before = network.dump()
    network.unplug("n2", "mlx5_0")
    assert gist(delivery.audit(PLAN, before, network.dump())) == [("fail", "n2")]


def test_any_shuffle_is_named_for_exactly_its_hosts(delivery):
    ports = [(host, f"mlx5_{rail}") for host in HOSTS for rail in range(2)]
    for seed in range(25):
        network, chance = fabric(), random.Random(seed)
        for __ in range(chance.randint(1, 4)):
            network.swap(*chance.sample(ports, 2))
        network.unplug(*chance.choice(ports))
        changed = set(PLAN.splitlines()) - set(network.plan().splitlines())
        found = delivery.audit(PLAN, network.dump())
        assert {each.gravity for each in found} == {"fail"}
        assert {host for each in found for host in each.hosts} == {row.partition(",")[0] for row in changed}


def test_a_silent_host_with_one_link_left_may_still_be_off(delivery, network):
    network.unplug("n1", "mlx5_0")
    delivery.silent = {"n1"}
    [found] = delivery.audit(PLAN, network.dump())
    assert gist([found]) == [("incomplete", "n1")]
    assert "n1 gave no answer, and may be off" in found.message


def test_a_host_on_a_spine_does_not_hide_the_cores_cables(delivery, network):
    network.link("spine1", "core")
    network.link("spine2", "core")
    plan = network.plan()
    network.plug(0x99, "ufm1 mlx5_0", "spine1")
    network.unplug("core", 1)
    assert gist(delivery.audit(plan, network.dump())) == [("fail", ALL)]


@pytest.mark.parametrize("step", [1, -1])
def test_a_hosts_cable_and_an_uplink_swapped_at_the_leaf(delivery, network, step):
    headings, *rows = PLAN.splitlines(keepends=True)
    network.swap(("n1", "mlx5_0"), ("spine1", 1))
    [found] = delivery.audit(headings + "".join(rows[::step]), network.dump())
    assert "swapped: n1 mlx5_0 goes to leaf-a0 port 1, and spine1 port 1 to leaf-a0 port 3." in found.message
    assert found.message.endswith("Swap them at leaf-a0.")


def test_a_sheet_of_the_new_rack_tells_of_cables_to_an_old_one(delivery, network):
    network.move_host("n2", {"mlx5_0": "leaf-b0", "mlx5_1": "leaf-b1"})
    found = delivery.audit("Host,Rack,Leaf\nn[1-3],a,leaf-a[0-1]\n", network.dump(), hosts=HOSTS[:3])
    assert gist(found)[:3] == [("fail", "n2"), ("fail", "n2"), ("note", "")]
    assert "the plan lacks: mlx5_0 to leaf-b0 port 6, mlx5_1 to leaf-b1 port 6. If one" in found[0].message


@pytest.mark.parametrize(
    "headings", ["HCA 1,Leaf 1,HCA 2,Leaf 2", "NIC,Leaf,NIC,Leaf", "Rail 0 NIC,Rail 0,Rail 1 NIC,Rail 1"]
)
def test_a_pair_of_columns_for_each_rail(delivery, network, headings):
    plan = f"Host,{headings}\nn[1-3],mlx5_0,leaf-a0,mlx5_1,leaf-a1\nn[4-6],mlx5_0,leaf-b0,mlx5_1,leaf-b1\n"
    assert gist(delivery.audit(plan, network.dump())) == [("note", "")] * 2
    network.swap_rails(["n2"], "mlx5_0", "mlx5_1")
    assert gist(delivery.audit(plan, network.dump())) == [("fail", "n2"), ("note", ""), ("note", "")]


def test_the_same_swap_within_one_leaf(tmp_path):
    network, hosts = Network(), ["pp1", "dispatch2"]  # neither is a patch panel
    for host in hosts:
        for rail in range(2):
            network.plug(guid_of(host, rail), f"{host} mlx5_{rail}", "leaf")
    plan = network.plan()
    network.swap_rails(hosts, "mlx5_0", "mlx5_1")
    [found] = Delivery(tmp_path, hosts).audit(plan, network.dump())
    assert "mlx5_0 and mlx5_1 are in each other's ports of leaf." in found.message


def test_the_swaps_that_are_named_mend_the_fabric(delivery):
    ends = [tuple(row.split(",")[side : side + 2]) for row in PLAN.splitlines()[1:] for side in (0, 2)]
    end = r"(\S+) (?:port )?(\w+)"

    def socket(device, port):
        return device, int(port) if port.isdigit() else port

    for seed in range(12):
        network, chance = fabric(), random.Random(seed)
        # Two cables change places at one switch.
        switch = chance.choice(["leaf-a0", "leaf-b1", "spine1"])
        network.swap(*(socket(*each) for each in chance.sample([each for each in ends if each[0] == switch], 2)))
        [found] = delivery.audit(PLAN, network.dump())
        named = re.search(f"swapped: {end} goes to .*, and {end} to ", found.message).groups()
        network.swap(socket(*named[:2]), socket(*named[2:]))
        assert network.plan() == PLAN
