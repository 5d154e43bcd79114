"""Slinky's file and annotation on a real API server, and what a real Slurm makes of them."""

import json
import re

import pytest
import yaml
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.retiring import retire_hosts
from support.cluster_runs import Site, racks
from support.engine import PretendRun
from support.slurm_lab import NEW, SlurmLab

SPEC = "topology.slinky.slurm.net/spec"
MAP = "slurm-config-extra"
BOTH = {"nvl": "block", "fabric": "tree", "any": "flat"}
BLOCKS = {f"{rack}{host}": f"default:block00{block}" for block, rack in enumerate("abc", 1) for host in (1, 2)}
# As the operator writes it: no nodes and no TopologyPlugin. Cloud nodes stand in for pods, since they need no slurmd.
SLURM_CONF = """\
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation=/lab/state
SlurmctldPidFile=/lab/pid
SlurmctldLogFile=/lab/log
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=3600
SelectType=select/cons_tres
MaxNodeCount=1024
PartitionName=all Nodes=ALL Default=YES
"""


@pytest.fixture
def site(cluster, tmp_path):
    cluster.kubectl("create", "configmap", MAP, "--from-literal=gres.conf=AutoDetect=nvidia")
    settings = {"kubernetes_slinky_configmap": MAP, "kubernetes_slinky_namespace": "default"}
    yield Site(cluster, tmp_path, racks("a", "b", "c"), **settings)
    cluster.kubectl("delete", "configmap", MAP, "--ignore-not-found")


def specs(site):
    annotations = {name: each["metadata"].get("annotations", {}) for name, each in site.cluster.get("nodes").items()}
    return {name: each[SPEC] for name, each in annotations.items() if SPEC in each}


def files(site):
    return {name: text for name, text in site.cluster.get("configmaps")[MAP]["data"].items() if name != "gres.conf"}


def names(site):
    """Each block and switch of the file, as an annotation would name it."""
    return {
        f"{each['topology']}:{member.get('block') or member['switch']}"
        for each in yaml.safe_load(files(site)["topology.yaml"])
        for member in each.get("block", {}).get("blocks", []) + each.get("tree", {}).get("switches", [])
    }


def without(hosts, *names):
    return {name: each for name, each in hosts.items() if name not in names}


def test_a_new_site_gets_topology_yaml_and_annotations(site):
    assert site.publish(check_mode=True)
    assert (files(site), specs(site)) == ({}, {})
    site.publish()
    assert (list(files(site)), specs(site)) == (["topology.yaml"], BLOCKS)
    writes = site.cluster.writes()
    assert not site.publish()
    assert site.cluster.writes() == writes


def test_labels_and_the_annotation_change_without_undoing_each_other(site):
    site.publish()
    site.hosts["a1"]["site_labels"] = {"example.org/new": "yes"}
    site.publish()
    labels = site.cluster.labels()
    assert (specs(site), labels["a1"]["example.org/new"]) == (BLOCKS, "yes")
    site.publish(slurm_topology="tree")
    assert site.cluster.labels() == labels


def test_the_annotation_follows_the_nodes_name_and_not_slurms(site):
    site.hosts["a1"] |= {"kubernetes_name": "a", "slurm_name": "tray1"}
    site.hosts["a2"] = {}
    site.publish(slurm_topologies=BOTH, kubernetes_labels="none")
    found = specs(site)
    assert (found["a"], found.keys() & {"a1", "a2"}) == ("nvl:block001,fabric:leaf-a", set())


@pytest.mark.parametrize("choice", [{"slurm_topology": "block"}, {"slurm_version": "24.11"}])
def test_a_site_that_chose_topology_conf_keeps_it(site, choice):
    site.publish(**choice)
    assert "TopologyPlugin=topology/block" in site.warnings
    site.publish()
    assert (list(files(site)), specs(site)) == (["topology.conf"], BLOCKS)


def test_a_file_that_slurm_may_ignore_is_warned_of_until_the_site_chooses(site):
    site.publish(slurm_topology="block")
    assert not site.publish()
    assert "ignores topology.conf until its controller's extraConf has TopologyPlugin=topology/block" in site.warnings
    assert not site.publish(slurm_topology="block")
    assert "ignores" not in site.warnings
    site.publish(slurm_topologies={"default": "block"})
    assert (list(files(site)), specs(site), "ignores" in site.warnings) == (["topology.yaml"], BLOCKS, False)
    site.publish(slurm_version="24.11")
    assert "before 25.05 ignores topology.yaml" in site.warnings


def test_another_kind_stays_in_the_installed_topology_yaml(site):
    site.publish()
    site.publish(slurm_topology="tree")
    assert (list(files(site)), specs(site)["b1"]) == (["topology.yaml"], "default:leaf-b")
    assert not site.publish()


def test_a_new_configmap_comes_with_a_warning(site):
    site.cluster.kubectl("delete", "configmap", MAP)
    site.publish()
    assert "configFileRefs" in site.warnings


def test_annotations_go_as_labels_do(site):
    site.variables["slurm_max_removed_percent"] = 50
    site.publish()
    site.hosts["a1"]["kubernetes_state"] = "absent"
    site.hosts["b1"] |= {"domain": "", "fabric": []}
    del site.hosts["c1"]
    site.publish(topology_forget="b1")
    assert specs(site) == without(BLOCKS, "a1", "b1")
    for check_mode, gone in ((True, ()), (False, ("c1",))):
        given = site.variables | {"target": "c1", "groups": {"all": list(site.hosts)}}
        PretendRun(site.folder, site.hosts, given=given, check_mode=check_mode).once(retire_hosts)
        assert specs(site) == without(BLOCKS, "a1", "b1", *gone)
    site.publish(kubernetes_state="absent", slurm_allow_removal=True)
    assert (files(site), specs(site)) == ({}, {})


def test_a_run_without_the_configmap_leaves_the_annotations_with_the_file(site):
    site.publish()
    site.hosts["a1"]["site_labels"] = {"example.org/new": "yes"}
    assert site.publish(kubernetes_slinky_configmap=None)
    assert specs(site) == BLOCKS


def test_the_file_stays_while_a_node_has_our_annotation(site):
    site.variables |= {"kubernetes_labels": "none", "slurm_allow_removal": True}
    site.publish()
    site.publish(without(site.hosts, "c1"), kubernetes_state="absent")
    assert specs(site) == {"c1": "default:block003"}
    assert "default:block003" in names(site)


def test_someone_elses_annotation_stays_until_it_is_taken_over(site):
    site.publish()
    site.cluster.kubectl("annotate", "--overwrite", "node", "a1", f"{SPEC}=theirs:b0")
    site.publish()
    assert "kubectl-annotate owns them" in site.warnings
    site.publish(limit=["a1"], kubernetes_state="absent")
    assert specs(site)["a1"] == "theirs:b0"
    site.publish(kubernetes_topograph_keys="take_over")
    assert specs(site) == BLOCKS


def test_a_user_who_may_not_patch_nodes_gets_the_file_and_a_warning(site, request):
    kubectl = site.cluster.kubectl
    request.addfinalizer(lambda: kubectl("delete", "clusterroles,clusterrolebindings", "read", "write"))
    for name, verbs, resource in (("read", "get,list", "nodes"), ("write", "get,patch", "configmaps")):
        kubectl("create", "clusterrole", name, f"--verb={verbs}", f"--resource={resource}")
        kubectl("create", "clusterrolebinding", name, f"--clusterrole={name}", "--user=guest")
    site.variables["kubernetes_labels"] = "none"
    site.publish(kubernetes_context="guest")
    assert (list(files(site)), specs(site)) == (["topology.yaml"], {})
    assert "may not patch Nodes" in site.warnings
    assert not site.publish(kubernetes_context="guest", check_mode=True)
    assert site.publish(check_mode=True)
    assert specs(site) == {}
    site.publish()
    assert "forbidden" in site.run(kubernetes_context="guest", slurm_topology="tree")["msg"]


def test_mistaken_runs_are_held_back(site):
    site.publish()
    before = files(site)
    foreign = {name: {"fabric": ["other"]} for name in ("a", "b")}
    bare = {name: {"fabric": each["fabric"]} for name, each in site.hosts.items()}
    for hosts, options in ((racks("a"), {}), (foreign, {}), (bare, {"topology_forget": list(bare)})):
        assert site.run(hosts, kubernetes_labels="none", **options)["failed"]
        assert (files(site), specs(site)) == (before, BLOCKS)


def test_a_limited_run_keeps_the_other_annotations_true_to_the_file(site):
    site.publish(limit=["a1", "b1"], slurm_topologies={"t": "tree"})
    site.hosts["b1"]["fabric"] = ["leaf-c", "spine"]
    site.publish(limit=["a1"], slurm_topologies={"t": "tree"})
    assert specs(site) == {"a1": "t:leaf-a", "b1": "t:leaf-c"}


def test_two_slurm_clusters_leave_each_others_annotations_alone(site, request):
    request.addfinalizer(lambda: site.cluster.kubectl("delete", "configmap", "second"))
    first = {"limit": ["a1", "a2"], "slurm_hosts": "a1,a2"}
    second = {"limit": ["b1", "b2"], "slurm_hosts": "b1,b2", "kubernetes_slinky_configmap": "second"}
    for options in (first, second, first):
        site.publish(**options)
    assert specs(site) == dict.fromkeys(("a1", "a2", "b1", "b2"), "default:block001")
    site.publish(limit=["a1"], slurm_hosts="a1", slurm_allow_removal=True)
    assert list(specs(site)) == ["a1", "b1", "b2"]


def test_no_annotation_names_what_the_file_lacks(site):
    site.variables |= {"slurm_topologies": BOTH, "slurm_allow_removal": True}
    site.publish()
    first = files(site), specs(site)
    site.publish(racks("a"))
    assert specs(site) == first[1]
    assert {"nvl:block003", "fabric:leaf-c"} <= names(site)
    site.publish()
    assert (files(site), specs(site)) == first
    site.cluster.kubectl("delete", "configmap", MAP)
    site.forget()
    site.publish(racks("a"))
    assert {"nvl:block003", "fabric:leaf-c"} <= names(site)


def test_a_departed_host_does_not_join_the_rack_that_took_its_block(site):
    site.publish()
    site.publish(racks("b", "c"), slurm_allow_removal=True, slurm_compact=True)
    assert specs(site) == {"b1": BLOCKS["a1"], "b2": BLOCKS["a1"], "c1": BLOCKS["b1"], "c2": BLOCKS["b1"]}


def test_a_former_name_stays_until_the_file_is_compacted(site):
    site.variables["slurm_topologies"] = {"t": "tree"}
    site.publish()
    for host in ("a1", "a2"):
        site.hosts[host]["fabric"] = ["new", "spine"]
    site.publish()
    assert not site.publish()
    assert (specs(site)["a1"], "t:leaf-a" in names(site)) == ("t:new", True)
    site.publish(slurm_compact=True)
    assert "t:leaf-a" not in names(site)


def test_a_version_that_is_too_old_drops_no_name_from_a_topology_yaml(site):
    site.publish(slurm_topologies={"t": "tree"})
    site.publish(racks("a"), slurm_topologies={"t": "tree"}, slurm_allow_removal=True, slurm_version="24.11")
    assert "t:leaf-c" in names(site)


def test_a_leaf_with_nodes_does_not_become_an_upper_switch(site):
    site.variables |= {"slurm_topologies": {"t": "tree"}, "slurm_allow_removal": True}
    site.publish()
    for host in ("a1", "a2"):
        site.hosts[host]["fabric"] = ["below", "leaf-a", "spine"]
    assert "leaf-a would stop being a leaf" in site.run()["msg"]
    site.publish(limit=["a1", "a2"], kubernetes_state="absent")
    site.publish()
    assert specs(site)["a1"] == "t:below"


@pytest.fixture
def slurm(tmp_path):
    with SlurmLab(NEW, tmp_path / "slurm") as lab:
        (lab.folder / "slurm.conf").write_text(SLURM_CONF)
        yield lab


def mount(site, slurm):
    (slurm.folder / "topology.yaml").write_text(files(site)["topology.yaml"])


def home(slurm, topology, pod):
    """The first block or leaf switch that Slurm shows with the pod's node."""
    for line in slurm.show_topology(topology).splitlines():
        found = re.match(r"(?:BlockName=(\S+)|SwitchName=(\S+) Level=0).* Nodes=(\S+)", line)
        if found and pod in slurm.hostnames(found[3]):
            return found[1] or found[2]
    return None


def schedule(slurm, pod, spec):
    """As the operator does it: the pod's node joins Slurm, and is then given its Node's annotation."""
    slurm.run("scontrol", "create", f"NodeName={pod}", "NodeAddr=127.0.0.1", "CPUs=1", "State=CLOUD")
    slurm.run("scontrol", "update", f"NodeName={pod}", f"Topology={spec}")


def test_slurm_puts_a_pod_where_its_nodes_annotation_says(site, slurm):
    site.publish(slurm_topologies=BOTH)
    mount(site, slurm)
    slurm.start()
    found = specs(site)
    for pod, node in (("slinky-0", "b1"), ("slinky-1", "a1"), ("slinky-2", "b2")):
        schedule(slurm, pod, found[node])
    assert [home(slurm, name, "slinky-0") for name in ("nvl", "fabric")] == ["block002", "leaf-b"]
    assert slurm.would_allocate(2) == ["slinky-0", "slinky-2"]
    slurm.run("scontrol", "update", "NodeName=slinky-0", f"Topology={found['a2']}")
    assert slurm.would_allocate(2) == ["slinky-0", "slinky-1"]


def test_a_slurm_that_ignores_topology_conf_takes_the_annotation(site, slurm):
    site.publish(slurm_topology="block")
    (slurm.folder / "topology.conf").write_text(files(site)["topology.conf"])
    slurm.start()
    schedule(slurm, "slinky-0", specs(site)["b1"])
    slurm.run("scontrol", "reconfigure")
    assert slurm.would_allocate(1) == ["slinky-0"]


@pytest.mark.parametrize(
    "change",
    [
        {"slurm_topologies": {"nvl": {"kind": "block", "block_names": "rack"}, "fabric": "tree"}},
        {"slurm_topologies": {"nvl": "tree", "fabric": "block"}},
        {"slurm_topologies": {}},
    ],
    ids=["other names", "other kinds", "other topologies"],
)
def test_slurm_still_loads_with_nodes_that_have_their_former_places(site, slurm, change):
    site.variables |= {"slurm_allow_removal": True, "slurm_block_sizes": [2, 4]}
    site.publish(slurm_topologies=BOTH)
    mount(site, slurm)
    slurm.start()
    schedule(slurm, "slinky-0", specs(site)["a1"])
    for host in ("a1", "a2"):
        site.hosts[host]["fabric"] = ["new", "spine"]
    site.publish(**change)
    assert not site.publish(**change)
    mount(site, slurm)
    slurm.run("scontrol", "reconfigure")
    assert "Invalid node topology" not in slurm.log
    slurm.run("scontrol", "update", "NodeName=slinky-0", f"Topology={specs(site)['a1']}")
    topology, unit = specs(site)["a1"].split(",")[0].split(":")
    assert home(slurm, topology, "slinky-0") == unit
    for number, node in enumerate(("a2", "b1", "b2"), 1):
        schedule(slurm, f"slinky-{number}", specs(site)[node])
    assert slurm.refused([1, 2, 3, 4]) == []


def test_slurm_still_loads_after_a_rack_and_its_nodes_are_gone(site, slurm):
    site.variables |= {"slurm_topologies": BOTH, "slurm_allow_removal": True}
    site.publish()
    mount(site, slurm)
    slurm.start()
    schedule(slurm, "slinky-0", specs(site)["c1"])
    site.cluster.kubectl("delete", "nodes", "c1", "c2")
    site.publish(racks("a", "b"))
    assert not site.publish(racks("a", "b"))
    mount(site, slurm)
    slurm.run("scontrol", "reconfigure")
    assert home(slurm, "fabric", "slinky-0") == "leaf-c"


def test_slurm_does_not_load_a_file_that_lacks_a_nodes_place(slurm):
    """Why former names are kept."""

    def write(leaf):
        tree = {"switches": [{"switch": leaf, "nodes": "a1"}]}
        (slurm.folder / "topology.yaml").write_text(json.dumps([{"topology": "t", "tree": tree}]))

    write("old")
    slurm.start()
    schedule(slurm, "slinky-0", "t:old")
    write("new")
    assert slurm.run("scontrol", "reconfigure", check=False).returncode
    assert "Invalid node topology" in slurm.log
