"""Sources that each see a part of one fabric, at one time or side by side."""

import json

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.topology import plan_topology
from support.engine import PretendRun
from unit.sources.surveys import saved

from examples.simulated_fleet.infiniband import Network


def dump(pods, cores=True, rails=2):
    """``pods`` has the racks of each pod, by its letter. A rack has two hosts, and a pod two spines."""
    network = Network()
    for pod, racks in pods.items():
        spines = [f"spine-{pod}{number}" for number in (1, 2)]
        for rack, rail in ((rack, rail) for rack in racks for rail in range(rails)):
            for host in (1, 2):
                network.plug(rack * 256 + host * 16 + rail, f"r{rack}n{host} mlx5_{rail}", f"leaf-{rack}-{rail}")
            for spine in spines:
                network.link(f"leaf-{rack}-{rail}", spine)
        for spine, core in ((spine, core) for spine in spines for core in ("core-1", "core-2") if cores):
            network.link(spine, core)
    return network.dump()


class Site:
    def __init__(self, folder):
        self.folder = folder

    def plan(self, racks, *dumps, sheet=None, declared=None, **given):
        """Each host's switches."""
        hosts = {f"r{rack}n{host}": {} for rack in racks for host in (1, 2)} | (declared or {})
        given["infiniband_files"] = [saved(self.folder, f"dump{number}", text) for number, text in enumerate(dumps)]
        if sheet:
            given["cabling_files"] = saved(self.folder, "sheet.csv", sheet)
        run = PretendRun(self.folder, hosts, given=given)
        result = run.once(plan_topology)
        assert not result.get("failed"), result
        self.summary, self.changed = " ".join(" ".join(result["summary"]).split()), result["changed"]
        self.files = [(run.state / name).read_text() for name in ("topology.conf", "topology-labels.json")]
        placements = json.loads((run.state / "placements.json").read_text())["placements"]
        return {host: place.get("fabric") for host, place in placements.items()}


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.mark.parametrize("rails", [1, 2])
@pytest.mark.parametrize("cores", [False, True], ids=["cores down", "other pod off"])
@pytest.mark.parametrize("seen", [2, 3, 4], ids=["a third", "half", "two thirds"])
def test_a_dump_of_one_pod_changes_nothing(site, seen, cores, rails):
    pods = {"a": range(1, seen + 1), "b": range(seen + 1, 7)}
    site.plan(range(1, 7), dump(pods, rails=rails))
    before = site.files
    for text in (*[dump({"a": pods["a"]}, cores, rails)] * 2, dump(pods, rails=rails)):
        site.plan(range(1, 7), text)
        assert site.files == before


@pytest.mark.parametrize("seen", [1, 3, 5])
def test_a_partial_inventory_during_an_outage_changes_nothing(site, seen):
    pods = {"a": range(1, seen + 1), "b": range(seen + 1, 7)}
    site.plan(range(1, 7), dump(pods))
    before = site.files
    for racks in (pods["a"], range(1, 7)):
        site.plan(racks, dump({"a": pods["a"]}, cores=False))
    assert site.files == before


PODS = {"a": [1, 2], "b": [3, 4]}
PIECES = [dump({pod: racks}, cores=False) for pod, racks in PODS.items()]


def test_dumps_of_every_piece_stay_one_fabric_until_it_is_forgotten(site):
    whole = site.plan(range(1, 5), dump(PODS))
    assert site.plan(range(1, 5), *PIECES) == whole
    assert "seen in pieces" in site.summary
    split = site.plan(range(1, 5), *PIECES, topology_forget="r[1-4]n[1-2]")
    assert split == {host: path[:2] for host, path in whole.items()}


def netq_graph(pods, cores=True):
    links = [(f"r{rack}n{host}", f"leaf{rack}") for racks in pods.values() for rack in racks for host in (1, 2)]
    links += [(f"leaf{rack}", f"spine-{pod}") for pod, racks in pods.items() for rack in racks]
    links += [(f"spine-{pod}", "core") for pod in pods if cores]
    tiers = {"r": -1, "l": 1, "s": 2, "c": 3}
    names = sorted({name for link in links for name in link})
    nodes = [{"compounded_nodes": [{"id": name, "name": name, "tier": tiers[name[0]]}]} for name in names]
    return {"nodes": nodes, "links": [{"id": "-*-".join(link)} for link in links]}


def test_netq_keeps_its_tiers_only_for_pieces_that_are_still_placed(site):
    def plan(pods, cores):
        return site.plan(range(1, 5), netq_files=saved(site.folder, "netq.json", netq_graph(pods, cores)))

    whole = plan(PODS, cores=True)
    assert (len(whole["r1n1"]), plan(PODS, cores=False)) == (3, whole)
    assert plan({"a": [1, 2]}, cores=False) == plan({"a": [1, 2]}, cores=False)


def test_a_host_that_arrives_during_the_outage_gets_its_neighbours_tiers(site):
    whole = site.plan(range(1, 5), dump(PODS))
    assert site.plan(range(1, 6), dump({"a": [1, 2, 5]}, cores=False))["r5n1"][1:] == whole["r1n1"][1:]


def test_a_tier_that_joins_nothing_any_more_goes(site):
    whole = site.plan(range(1, 5), dump(PODS))
    assert site.plan([1, 2], PIECES[0])["r1n1"] == whole["r1n1"][:2]


@pytest.mark.parametrize(
    "sheet",
    [
        "host,leaf,spine\nr5n[1-2],leaf-5-[0-1],spine-b[1-2]\nr6n[1-2],leaf-6-[0-1],spine-b[1-2]\n",
        "host,leaf,spine\nr5n[1-2],new5,spine-b1\nr6n[1-2],new6,SPINE-B2.example.org\n",
        "host,leaf,spine,core\nr5n[1-2],new5,spine-b1,core-1\nr6n[1-2],new6,spine-b1,core-1\n",
        "from,to\nr5n[1-2],new5\nr6n[1-2],new6\nnew5,spine-b[1-2]\nnew6,spine-b[1-2]\n",
    ],
    ids=["rails", "a tree", "with cores", "cables"],
)
@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_sheet_of_new_racks_joins_the_dumps_spines(site, tmp_path_factory, sheet, is_first_run):
    old = (Site(tmp_path_factory.mktemp("other")) if is_first_run else site).plan(range(1, 5), dump(PODS))
    places = site.plan(range(1, 7), dump(PODS), sheet=sheet)
    assert {host: places[host] for host in old} == old
    assert places["r5n1"][1:] == places["r6n2"][1:] == old["r3n1"][1:]
    assert len({path[0] for path in places.values()}) == 6
    assert "roots 1" in site.summary
    assert "no link between them" not in site.summary
    assert (site.plan(range(1, 7), dump(PODS), sheet=sheet), site.changed) == (places, False)


def test_a_new_pod_joins_at_the_cores_and_a_new_host_at_its_leaf(site):
    sheet = "host,leaf,spine,core\nr5n[1-2],new5,spine-c[1-2],core-[1-2]\nr6n[1-2],new6,spine-c[1-2],core-[1-2]\n"
    places = site.plan(range(1, 7), dump(PODS), sheet=sheet, declared={"late": {"fabric": "leaf-3-1"}})
    assert [len({path[tier] for path in places.values()}) for tier in range(3)] == [6, 3, 1]
    assert places["late"] == places["r3n1"]


@pytest.mark.parametrize("pods", [PODS, {"a": [1, 2]}], ids=["two pods", "one pod, whose cores are no tier"])
def test_a_pod_that_joined_at_the_cores_stays_while_they_are_down(site, pods):
    sheet = "host,leaf,spine,core\nr5n[1-2],new5,spine-c[1-2],core-[1-2]\nr6n[1-2],new6,spine-c[1-2],core-[1-2]\n"
    racks = [*(rack for racks in pods.values() for rack in racks), 5, 6]
    places = site.plan(racks, dump(pods), sheet=sheet)
    assert [len({path[tier] for path in places.values()}) for tier in (1, 2)] == [len(pods) + 1, 1]
    for text in (dump({"a": [1, 2]}, cores=False), dump(pods)):
        assert site.plan(racks, text, sheet=sheet) == places


def test_the_names_that_hosts_bear_already_stay(site):
    sheet = "host,leaf,spine,core\nr5n[1-2],new5,spine-a1,top\n"
    old = site.plan([5], sheet=sheet)
    for __ in range(2):
        places = site.plan([1, 2, 5], PIECES[0], sheet=sheet)
        assert (places["r5n1"], places["r1n1"][1:]) == (old["r5n1"], ["spine-a1", "top"])


def test_a_host_that_the_sheet_moves_leaves_the_dumps_leaf_once_it_is_forgotten(site):
    sheet = "host,leaf,spine\nr5n[1-2],{},spine-a[1-2]\n"
    places = site.plan(range(1, 6), dump(PODS), sheet=sheet.format("leaf-1-[0-1]"))
    assert places["r5n1"] == places["r1n1"]
    places = site.plan(range(1, 6), dump(PODS), sheet=sheet.format("leaf-5-[0-1]"), topology_forget="r5n[1-2]")
    assert [new == old for new, old in zip(places["r5n1"], places["r1n1"], strict=True)] == [False, True, True]


def test_sources_without_a_common_switch_stay_apart(site):
    places = site.plan(range(1, 6), dump(PODS), sheet="host,leaf,spine\nr5n[1-2],new5,spine-z1\n")
    assert places["r5n1"] == ["new5", "spine-z1"]
    assert "roots 2" in site.summary
