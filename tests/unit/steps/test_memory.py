"""The state folder forgets only on ``retire``. tests/properties/test_mistaken_runs.py mixes these cases at random."""

import json
import re

import pytest
from support.changing_fleet import CPU, DRIVER_DOWN, OFF, ZERO_UUID, Host, Site, having, lacking, only, trays

FABRIC = {"fabric": ["leaf", "spine"]}
CPU_NODES = {name: Host(0, FABRIC, CPU) for name in ("c1", "c2")}
SLURM = {"nodes": ["r[1-9]n[1-18]"]}
FIRST_DAY = ["r1n18", "r2n5", "r4n1"]


def blocks(site):
    return re.findall(r"^BlockName=\S+(?: Nodes=(\S+))?$", site.text(), re.MULTILINE)


def labels(site, host):
    return json.loads(site.files()["topology-labels.json"])["labels"][host]


def grown(site, **variables):
    """Rack 1 comes last, so only the state folder can tell the order."""
    site.run(trays([2, 3], 2, **variables))
    site.run(hosts := trays([1, 2, 3], 2, **variables))
    assert blocks(site) == ["r2n[1-2]", "r3n[1-2]", "r1n[1-2]"]
    return hosts


@pytest.mark.parametrize("slurm", [None, SLURM])
@pytest.mark.parametrize("condition", [OFF, DRIVER_DOWN, ZERO_UUID])
def test_a_tray_that_has_told_no_domain_counts_towards_its_rack(tmp_path, slurm, condition):
    site, hosts = Site(tmp_path, slurm), trays([1, 2, 3, 4], 18, per_domain=2)
    site.run(having(condition, hosts, FIRST_DAY))
    assert "BlockSizes=18,36\n" in site.text()
    site.run(hosts)
    assert blocks(site) == [f"r{rack}n[1-18]" for rack in (1, 2, 3, 4)]


@pytest.mark.parametrize("is_listed", [True, False])
def test_sizes_that_prove_wrong_are_dropped_until_they_are_installed(tmp_path, is_listed):
    hosts = {name: host._replace(variables={}) for name, host in trays([1, 2, 3, 4], 18).items()}
    first = having(OFF, hosts, FIRST_DAY) if is_listed else only(hosts, hosts.keys() - FIRST_DAY)
    proposing, installing = Site(tmp_path / "a"), Site(tmp_path / "b", SLURM)
    for site in (proposing, installing):
        site.run(first)
        assert "BlockSizes=17,34" in site.text()
        site.run(hosts)
    assert "BlockSizes=18\n" in proposing.text()
    assert blocks(proposing) == [f"r{rack}n[1-18]" for rack in (1, 2, 3, 4)]
    assert "while hosts were missing" in proposing.said
    assert "BlockSizes=17,34" in installing.text()
    assert "rackwise_slurm_compact would mend that" in installing.said


def test_a_first_run_with_a_limit_leaves_no_trace(tmp_path):
    site, hosts = Site(tmp_path), trays([1, 2, 3], 2)
    site.run(hosts, limit=["r3n1"])
    site.run(lacking(hosts, "r3"), limit=["r2n2"])
    site.run(hosts)
    assert blocks(site) == ["r1n[1-2]", "r2n[1-2]", "r3n[1-2]"]


def test_a_late_tray_moves_nobody_in_a_fleet_that_has_grown(tmp_path):
    site = Site(tmp_path)
    site.run(having(OFF, trays([2, 3], 2), ["r2n1"]))
    site.run(trays([1, 2, 3], 2))
    assert blocks(site) == ["r2n[1-2]", "r3n[1-2]", "r1n[1-2]"]


def test_a_late_tray_does_not_undo_compacting(tmp_path):
    site = Site(tmp_path)
    site.run(trays([2, 3], 2))
    for compact in (False, True):
        site.run(having(OFF, trays([1, 2, 3], 2), ["r1n1"]), slurm_compact=compact)
    site.run(trays([1, 2, 3], 2))
    assert blocks(site) == ["r1n[1-2]", "r2n[1-2]", "r3n[1-2]"]


def test_a_host_that_is_given_a_domain_moves_no_other(tmp_path):
    site, hosts = Site(tmp_path), {name: Host(0, {"domain": name[0]}, OFF) for name in ("a1", "b1", "c1")}
    site.run(hosts | {"a1": Host(0, {}, OFF)})
    site.run(hosts)
    assert blocks(site) == ["b1", "c1", "a1"]


@pytest.mark.parametrize("mistake", ["CPU nodes", "zero UUIDs"])
def test_blocks_come_back_after_a_run_that_gave_a_tree(tmp_path, mistake):
    site = Site(tmp_path)
    hosts = grown(site, **FABRIC)
    before = site.files()
    site.run(CPU_NODES if mistake == "CPU nodes" else having(ZERO_UUID, hosts, hosts))
    assert "SwitchName=" in site.text()
    site.run(hosts)
    assert site.files() == before


@pytest.mark.parametrize("slurm", [None, {**SLURM, "nodes_elsewhere": [], "includes_nodes": True}])
def test_a_host_whose_driver_is_down_keeps_its_block_labels_and_gpus(tmp_path, slurm):
    site = Site(tmp_path, slurm, slurm_nodes=True, slurm_allow_removal=True)
    hosts = having(DRIVER_DOWN, grown(site), ["r3n1"])
    site.run(hosts)
    before = site.files()
    for mistake in (lacking(hosts, "r3"), trays([7, 8], 3, prefix="x")):
        assert site.run(mistake) is None or slurm
        assert "r3n1" not in site.files()["rackwise-nodes.conf"] + site.files()["topology-labels.json"]
    site.run(hosts)
    assert site.files() == before
    assert re.search(r"NodeName=\S*r3n\[1-2\] .*Gres=gpu:\w+:4", site.text("rackwise-nodes.conf"))


def test_another_fleets_namesake_costs_a_host_nothing(tmp_path):
    site, foreign = Site(tmp_path), trays([7, 8], 2, prefix="x")
    hosts = grown(site)
    before = site.files()
    with_namesake, sick = foreign | {"r3n1": Host(9, {})}, having(DRIVER_DOWN, hosts, ["r3n1"])
    for inventories in ((with_namesake, hosts, foreign, sick), (with_namesake, sick)):
        for inventory in inventories:
            site.run(inventory)
        assert site.files() == before


def test_a_rack_that_returns_does_not_undo_a_move(tmp_path):
    site, hosts = Site(tmp_path), trays([1, 2, 3, 4], 2)
    site.run(hosts)
    hosts["r1n1"] = hosts["r2n1"]
    site.run(lacking(hosts, "r4"))
    site.run(having(DRIVER_DOWN, hosts, ["r1n1"]))
    assert labels(site, "r1n1") == labels(site, "r2n1")


def test_a_run_that_shares_few_hosts_with_the_folder_says_so(tmp_path):
    site, hosts = Site(tmp_path), trays([1, 2, 3], 2)
    for usual in (hosts, lacking(hosts, "r1"), trays(range(1, 9), 2), hosts | trays([4, 5], 2), hosts):
        site.run(usual)
        assert "shares only" not in site.said
    site.run(trays([7], 2, prefix="x"))
    assert f"shares only 0 of the last run's 6 hosts in {site.state}; check the inventory" in site.said
    site.run(hosts)
    assert "takes up the places that an earlier run gave r1n[1-2],r2n[1-2],r3n[1-2]" in site.said
    site.run(lacking(hosts, "r1", "r2"))
    assert "shares only 2 of the last run's 6 hosts" in site.said


def test_a_host_that_returns_moves_none_that_came_meanwhile(tmp_path):
    site = Site(tmp_path, slurm_block_sizes=[2])
    hosts = trays([1, 2, 3], 2)
    site.run(hosts)
    site.run(hosts := lacking(hosts, "r1", "r2"))
    for late in (6, 5):
        site.run(hosts := hosts | trays([late], 1))
    site.run(hosts | trays([1, 2], 2))
    assert blocks(site) == ["r1n[1-2]", "r2n[1-2]", "r3n[1-2]", "r6n1", "r5n1"]


def test_a_host_that_returns_does_not_undo_compacting(tmp_path):
    site = Site(tmp_path)
    hosts = grown(site)
    site.run(lacking(hosts, "r2n1"))
    site.run(lacking(hosts, "r2n1"), slurm_compact=True)
    site.run(hosts)
    assert blocks(site) == ["r1n[1-2]", "r2n[1-2]", "r3n[1-2]"]


@pytest.mark.parametrize("is_orphan", [False, True])
def test_retire_forgets(tmp_path, is_orphan):
    site = Site(tmp_path, slurm_nodes=True)
    hosts = grown(site)
    rest, gone = lacking(hosts, "r3", "r2n1"), ["r2n1", "r3n1", "r3n2"]
    if is_orphan:
        site.run(rest)
    site.retire(rest if is_orphan else hosts, gone)
    site.run(rest)
    assert [name for name, text in site.stored().items() if re.search("r3|r2n1", text)] == []
    assert len(list(site.state.glob("retired/*/*/placement.json"))) == 3

    site.run(rest | trays([4], 2) | having(DRIVER_DOWN, only(hosts, ["r2n1"]), ["r2n1"]))
    assert blocks(site) == ["r2n2", "r4n[1-2]", "r1n[1-2]"]
    assert not any("5e1f" in value for value in labels(site, "r2n1").values())


@pytest.mark.parametrize("slurm", [None, SLURM])
@pytest.mark.parametrize("batches", [[["r3n1", "r3n2"]], [["r3n1"], ["r3n2"]]])
def test_retire_frees_a_rack_whose_fabric_went_down_first(tmp_path, slurm, batches):
    site = Site(tmp_path, slurm, slurm_allow_removal=True)
    hosts = grown(site)
    site.run(having(ZERO_UUID, hosts, ["r3n1", "r3n2"]))
    for batch in batches:
        site.retire(hosts, batch)
    site.run(lacking(hosts, "r3") | trays([4], 2))
    assert blocks(site) == ["r2n[1-2]", "r4n[1-2]", "r1n[1-2]"]
    assert [name for name, text in site.stored().items() if "r3" in text] == []


def test_a_rack_keeps_its_slot_for_a_host_that_is_not_retired(tmp_path):
    site = Site(tmp_path)
    hosts = grown(site)
    site.run(having(ZERO_UUID, hosts, ["r3n1", "r3n2"]))
    site.retire(hosts, ["r3n1"])
    site.run(lacking(hosts, "r3") | trays([4], 2))
    assert blocks(site) == ["r2n[1-2]", "", "r1n[1-2]", "r4n[1-2]"]


def test_a_rack_that_is_only_absent_keeps_its_slot(tmp_path):
    site = Site(tmp_path)
    site.run(lacking(grown(site), "r3") | trays([4], 2))
    assert blocks(site) == ["r2n[1-2]", "", "r1n[1-2]", "r4n[1-2]"]


def test_what_is_kept_is_bounded_and_outlasts_any_number_of_mistakes(tmp_path):
    site = Site(tmp_path)
    hosts = grown(site)
    before = site.files()
    for number in range(10, 30):
        site.run(trays([number], 2, prefix="x") | {"r1n1": Host(number, {})})
    stored = {name: json.loads(text) for name, text in site.stored().items() if name.endswith(".json")}
    assert len(stored["layouts/earlier/default.json"]["layouts"]) == 8
    assert len(stored["placements.json"]["displaced"]) <= 8
    site.run(having(DRIVER_DOWN, hosts, ["r1n1"]))
    assert site.files() == before


def test_a_fleet_that_only_grows_stores_nothing_more(tmp_path):
    site = Site(tmp_path)
    grown(site)
    assert [name for name in site.stored() if "earlier" in name or "absent" in name] == []
    assert json.loads(site.stored()["placements.json"]).keys() == {"format", "placements"}


def test_damaged_earlier_layouts_stop_no_run(tmp_path):
    site = Site(tmp_path)
    hosts = grown(site)
    site.run(lacking(hosts, "r3"))
    (site.state / "layouts/earlier/default.json").write_text('{"format": 1, "layouts": [3]}')
    assert site.run(hosts) is None
    assert "a copy is kept as default.json.damaged" in site.said
    assert blocks(site) == ["r2n[1-2]", "r3n[1-2]", "r1n[1-2]"]
    site.run(hosts)
    assert "is damaged" not in site.said


@pytest.mark.parametrize(
    "mistake",
    [
        {"slurm_block_sizes": [1]},
        {"slurm_block_sizes": [2, 8]},
        {"slurm_compact": True, "slurm_block_names": "rack"},
    ],
)
def test_a_layout_that_was_rolled_back_does_not_return_with_the_rack_that_it_added(tmp_path, mistake):
    site = Site(tmp_path, SLURM, slurm_allow_removal=True)
    hosts = grown(site) | trays([4], 2)
    site.run(hosts, **mistake)
    assert site.run(hosts, slurm_rollback=True) is None
    site.run(hosts)
    assert blocks(site) == ["r2n[1-2]", "r3n[1-2]", "r1n[1-2]", "r4n[1-2]"]
    assert "BlockSizes=2\n" in site.text()


def test_a_file_that_a_rollback_returned_is_adopted_afresh(tmp_path):
    theirs = "BlockName=west Nodes=r2n[1-2]\nBlockName=east Nodes=r1n[1-2]\nBlockSizes=2\n"
    site = Site(tmp_path, {**SLURM, "files": {"topology.conf": theirs}}, slurm_adopt=True)
    hosts = trays([1, 2], 2)
    site.run(hosts, slurm_compact=True)
    site.run(hosts, slurm_rollback=True)
    assert site.text() == theirs
    site.run(hosts)
    assert re.findall(r"BlockName=(\S+)", site.text()) == ["west", "east"]


@pytest.mark.parametrize("mistake", [trays([1], 2), trays([7, 8], 2)], ids=["partial", "foreign"])
def test_a_rollback_to_a_mistaken_runs_file_loses_nothing(tmp_path, mistake):
    site = Site(tmp_path, SLURM, slurm_allow_removal=True)
    hosts = grown(site)
    site.run(mistake)
    site.run(hosts)
    before = site.files()
    site.run(hosts, slurm_rollback=True)
    assert site.files() != before
    site.run(hosts)
    assert site.files() == before


def test_a_rollback_does_not_undo_retiring(tmp_path):
    site = Site(tmp_path, SLURM, slurm_allow_removal=True)
    rest = lacking(grown(site), "r3")
    site.retire(rest, ["r3n1", "r3n2"])
    site.run(rest)
    site.run(rest, slurm_rollback=True)
    assert "r3n[1-2]" in blocks(site)
    stored = site.stored()
    site.run(rest, slurm_rollback=True)
    assert site.stored() == stored

    site.run(rest | trays([4], 2))
    assert blocks(site) == ["r2n[1-2]", "r4n[1-2]", "r1n[1-2]"]
    assert [name for name, text in site.stored().items() if "r3" in text] == []


def test_a_host_whose_line_a_rollback_took_keeps_its_gpus(tmp_path):
    slurm = {**SLURM, "nodes_elsewhere": [], "includes_nodes": True}
    site = Site(tmp_path, slurm, slurm_nodes=True, slurm_allow_removal=True)
    hosts = grown(site)
    before = site.files()
    site.run(hosts, slurm_rollback=True)
    assert "r1n" not in site.text("rackwise-nodes.conf")
    site.run(having(DRIVER_DOWN, hosts, ["r1n1"]))
    assert site.files() == before


SITES_TREE = "SwitchName=east Nodes=r1n[1-3]\nSwitchName=west Nodes=r2n[1-3]\nSwitchName=top Switches=east,west\n"


def cabled(*racks):
    return {name: host for rack in racks for name, host in trays([rack], 3, fabric=[f"leaf{rack}", "spine"]).items()}


def switches(text):
    return {name: set(rest.split(",")) for name, rest in re.findall(r"^SwitchName=(\S+) \w+=(\S+)", text, re.MULTILINE)}


def test_an_adopted_tree_keeps_its_names(tmp_path):
    site = Site(tmp_path, {**SLURM, "plugin": "tree", "files": {"topology.conf": SITES_TREE}}, slurm_allow_removal=True)
    site.run(cabled(1, 2), slurm_adopt=True)
    assert "added 0; moved 0; removed 0" in site.said
    assert switches(site.text()) == switches(SITES_TREE)
    adopted = site.text()
    for hosts in (cabled(1, 2), cabled(2), cabled(1, 2)):
        site.run(hosts)
    assert site.text() == site.files()["topology.conf"] == adopted

    (site.state / "layouts/default.json").unlink()
    site.run(cabled(1, 2, 3))
    assert switches(site.text()) == switches(SITES_TREE) | {"top": {"east", "west", "leaf3"}, "leaf3": {"r3n[1-3]"}}
    site.run(cabled(1, 2, 3), slurm_compact=True)
    assert switches(site.text()).keys() == {"spine", "leaf1", "leaf2", "leaf3"}


def test_an_adopted_name_goes_with_its_hosts_though_we_use_it_for_others(tmp_path):
    theirs = SITES_TREE.replace("east", "leaf2").replace("west", "leaf3")
    site = Site(tmp_path, {**SLURM, "plugin": "tree", "files": {"topology.conf": theirs}})
    site.run(cabled(1, 2, 3), slurm_adopt=True)
    assert "added 3 (r3n[1-3]); moved 0" in site.said
    adopted = site.text()
    site.run(cabled(1, 2, 3))
    assert (site.text(), len(switches(adopted))) == (adopted, 4)


def test_a_tree_of_our_own_follows_renamed_switches(tmp_path):
    site = Site(tmp_path, {**SLURM, "plugin": "tree"})
    site.run(cabled(1))
    site.run(trays([1], 3, fabric=["renamed"]))
    assert switches(site.text()).keys() == {"renamed"}


@pytest.mark.parametrize("version", ["22.05.8", "23.02.7", "23.11.10"])
def test_slurm_without_block_sizes_gets_a_tree_or_a_reason(tmp_path, version):
    site, hosts = Site(tmp_path, {**SLURM, "plugin": "default", "version": version}), trays([1, 2], 2, domain="a")
    hosts |= trays([3], 2, domain="b")
    assert "blocks need Slurm 24.05 or later" in site.run(hosts, slurm_topology="block")
    assert site.controller.files == {}

    site.run(hosts)
    assert "Block" not in site.text()
    assert {"r1n[1-2]", "r2n[1-2]", "r3n[1-2]"} < set().union(*switches(site.text()).values())
    assert len(switches(site.text())) == 5  # two racks under a, b, and one root

    site.run(cabled(1, 2, 3))
    assert switches(site.text()).keys() == {"spine", "leaf1", "leaf2", "leaf3"}


def test_slurm_24_05_gets_blocks(tmp_path):
    site = Site(tmp_path, {**SLURM, "plugin": "default", "version": "24.05.0"})
    site.run(trays([1, 2], 2))
    assert blocks(site) == ["r1n[1-2]", "r2n[1-2]"]
