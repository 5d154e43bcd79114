"""The role under real ansible-playbook, against a real API server."""

import base64
import json
import shutil
import subprocess
import sys

import yaml
from support.kubernetes_lab import node

LEAF, DOMAIN = "network.topology.nvidia.com/leaf", "accelerator.topograph.run/domain"
SPEC = "topology.slinky.slurm.net/spec"
OLD_KEY, MEMORY = "topology.kubernetes.io/network-level-1", "nvidia.com/gpu.memory"


def publish(fleet, *arguments, succeeds=True, **settings):
    role = {"role": "rackwise.fleet.kubernetes", **{f"rackwise_kubernetes_{k}": v for k, v in settings.items()}}
    return fleet.run([{"hosts": "all", "gather_facts": False, "roles": [role]}], *arguments, succeeds=succeeds)


def fields(**properties):
    return {"type": "object", "properties": properties}


def crd(group, version, kind, plural, scope, spec):
    schema = {"openAPIV3Schema": fields(spec=spec)}
    versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved"}},
        "spec": {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": versions},
    }


def crds():
    def list_of(item):
        return {"type": "array", "items": item}

    def map_of(item):
        return {"type": "object", "additionalProperties": item}

    text, nfd = {"type": "string"}, ("nfd.k8s-sigs.io", "v1alpha1")
    feature = fields(labels=map_of(text), features=fields(attributes=map_of(fields(elements=map_of(text)))))
    term = fields(feature=text, matchExpressions=map_of(fields(op=text, value=list_of(text))))
    group = fields(featureGroupRules=list_of(fields(name=text, matchFeatures=list_of(term))))
    immutable = {"x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "field is immutable"}]}
    levels = list_of(fields(nodeLabel=text | {"maxLength": 316})) | {"maxItems": 16} | immutable
    topology = ("Topology", "topologies", "Cluster", fields(levels=levels))
    return [
        crd(*nfd, "NodeFeature", "nodefeatures", "Namespaced", feature),
        crd(*nfd, "NodeFeatureGroup", "nodefeaturegroups", "Namespaced", group),
        crd("kueue.x-k8s.io", "v1beta2", *topology),
        crd("kai.scheduler", "v1alpha1", *topology),
    ]


def test_labels_come_and_go(fleet, cluster):
    fleet.hosts["a"]["rackwise_site_labels"] = {"example.org/host": "{{ inventory_hostname }}"}
    fleet.hosts["typo"] = {}
    writes = cluster.writes()
    assert f"+{LEAF}=leaf-b" in publish(fleet, "--check", "--diff").output
    assert cluster.writes() == writes
    assert "no Node called typo" in publish(fleet).text
    labels = cluster.labels()
    assert (list(labels), labels["a"]["example.org/host"], labels["b"]["nvidia.com/gpu.count"]) == (
        ["a", "b"],
        "a",
        "8",
    )
    assert not any(publish(fleet).changed.values())
    assert cluster.writes() == writes + 2

    del fleet.hosts["a"]["rackwise_site_labels"], labels["a"]["example.org/host"]
    fleet.hosts["b"]["rackwise_domain"] = "other"
    publish(fleet, "--limit", "a")
    assert cluster.labels() == labels
    publish(fleet, state="absent")
    assert cluster.labels() == {"a": {"theirs": "kept"}, "b": {"theirs": "kept"}}


def test_other_managers_keys(fleet, cluster):
    cluster.kubectl("label", "node", "a", f"{LEAF}=old", f"{OLD_KEY}=old", f"{MEMORY}=1", "example.org/clique=c")
    fleet.variables["rackwise_topology_label_authority"] = "example.org/clique"
    assert "kubectl-label owns them" in publish(fleet).text
    a, b = cluster.labels().values()
    assert (a[LEAF], a["nvidia.com/gpu.count"], a.get(DOMAIN), b[DOMAIN]) == ("old", "8", None, "Domain_b")
    publish(fleet, topograph_keys="remove")
    a = cluster.labels()["a"]
    assert (a[LEAF], a.get(OLD_KEY), a[MEMORY]) == ("leaf-a", None, "1")
    refused = publish(fleet, "-vvv", context="guest", succeeds=False)
    assert "cannot list the Nodes" in refused.text
    assert cluster.tokens["guest"] not in refused.output


def test_one_bad_host_does_not_stop_the_others(fleet, cluster):
    cluster.kubectl("label", "node", "b", "example.org/clique=")
    fleet.variables["rackwise_topology_label_authority"] = "example.org/clique"
    fleet.hosts["a"]["rackwise_site_labels"] = {"not a key": "x"}
    assert "a: rackwise_site_labels" in publish(fleet, succeeds=False).text
    a, b = cluster.labels().values()
    assert (a, b[LEAF]) == ({"theirs": "kept"}, "leaf-b")


def test_site_covers_the_enabled_hosts_of_the_run(fleet, cluster):
    shutil.rmtree(fleet.state)
    fleet.hosts = {"outsider": {**fleet.hosts["a"], "rackwise_kubernetes_context": "guest"}, **fleet.hosts}
    for name in ("a", "b"):
        fleet.hosts[name]["rackwise_kubernetes_enabled"] = True
    cluster.create(node("outsider"))
    before = cluster.labels()
    assert f"+{MEMORY}=" in fleet.run("site", "--check", "--diff").output
    assert (cluster.labels(), fleet.state.exists()) == (before, False)
    fleet.run("site", "--limit", "outsider,b")
    labels = cluster.labels()
    assert (labels["a"], labels["outsider"], labels["b"][LEAF]) == (before["a"], {}, "leaf-b")


def test_slinkys_file_is_adopted_and_restored(fleet, cluster):
    theirs = {"topology.conf": "SwitchName=old Nodes=a,b,gone\n"}
    cluster.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "adopted"}, "data": theirs})
    settings = {"slinky_configmap": "adopted", "slinky_namespace": "default"}
    assert "rackwise_slurm_adopt" in publish(fleet, succeeds=False, **settings).text
    fleet.variables |= {"rackwise_slurm_adopt": True, "rackwise_slurm_max_removed_percent": 50}
    assert "topology.conf no longer has gone" in publish(fleet, **settings).text
    assert "SwitchName=leaf-a Nodes=a" in cluster.get("configmaps")["adopted"]["data"]["topology.conf"]
    fleet.variables["rackwise_slurm_topologies"] = {"fabric": {"kind": "tree", "cluster_default": True}}
    publish(fleet, **settings)
    assert list(cluster.get("configmaps")["adopted"]["data"]) == ["topology.yaml"]
    publish(fleet, state="absent", **settings)
    assert cluster.get("configmaps")["adopted"]["data"] == theirs


def test_a_hung_tool_does_not_strip_labels_at_once(fleet, cluster):
    publish(fleet)
    (manifest,) = (fleet.root("a") / "commands").glob("*.json")
    calls = json.loads(manifest.read_text())
    manifest.write_text(json.dumps(calls | {"calls": [call | {"timed_out": True} for call in calls["calls"]]}))
    fleet.run("discover", "--limit", "a")
    assert "a probe failed on a" in publish(fleet).text
    assert MEMORY in cluster.labels()["a"]
    publish(fleet, hold_hours=0)
    assert MEMORY not in cluster.labels()["a"]


def test_objects(fleet, cluster, tmp_path, request):
    assert "lacks the CRD topologies.kai.scheduler" in publish(fleet, kai_topology="t", succeeds=False).text
    cluster.create(*crds())
    request.addfinalizer(lambda: cluster.kubectl("delete", "crd", "--all"))
    cluster.kubectl("wait", "--for=condition=Established", "crd", "--all")
    cluster.kubectl("create", "configmap", "slurm", "--from-literal=other=kept")
    settings = {"labels": "nfd", "nfd_groups": True, "kueue_topology": "t", "kai_topology": "t"}
    settings |= {"slinky_configmap": "slurm", "labeler": "daemonset", "labeler_apply": True}
    settings |= {f"{part}_namespace": "default" for part in ("nfd", "slinky", "labeler")}
    cluster.kubectl("label", "node", "a", f"{LEAF}=for-nfd", f"{OLD_KEY}=old", "--overwrite")
    publish(fleet, topograph_keys="remove", **settings)
    assert not any(publish(fleet, **settings).changed.values())
    assert cluster.labels()["a"] == {"theirs": "kept", LEAF: "for-nfd"}
    feature = cluster.get("nodefeatures")["rackwise-a"]["spec"]
    assert feature["labels"][LEAF] == "leaf-a"
    assert feature["features"]["attributes"]["system.name"] == {"elements": {"nodename": "a"}}
    levels = cluster.get("topologies.kueue.x-k8s.io")["t"]["spec"]["levels"]
    assert [level["nodeLabel"].split("/")[1] for level in levels] == ["tier-1", "tier-0", "domain", "hostname"]
    assert list(cluster.get("daemonsets")) == ["rackwise-labeler"]
    slurm = cluster.get("configmaps")["slurm"]["data"]
    assert cluster.get("nodes")["b"]["metadata"]["annotations"] == {SPEC: "default:block002"}
    assert (slurm["other"], slurm["topology.yaml"].count("nodes:")) == ("kept", 2)

    fleet.hosts["a"] |= {"rackwise_fabric": ["leaf-c", "spine"], "rackwise_domain": ""}
    settings |= {"labeler": "job", "labeler_node": "a"}
    refused = publish(fleet, "--limit", "a", succeeds=False, **settings).text
    assert "immutable" in refused
    assert "would be removed" in refused
    assert cluster.get("configmaps")["slurm"]["data"] == slurm
    leaves = [name for name in cluster.get("nodefeaturegroups") if "tier-0" in name]
    assert leaves == ["rackwise-fabric-tier-0-leaf-b", "rackwise-fabric-tier-0-leaf-c"]
    assert (len(cluster.get("jobs")), cluster.get("daemonsets")) == (1, {})

    program, job = yaml.safe_load_all((fleet.state / "kubernetes/labeler.yaml").read_text())
    (tmp_path / "program").write_bytes(base64.b64decode(program["binaryData"]["rackwise"]))
    _python, path, *arguments = job["spec"]["template"]["spec"]["containers"][0]["command"]
    mounts = {path: tmp_path / "program", "/host": fleet.root("a"), "/features.d/00-rackwise-node": tmp_path / "out"}
    subprocess.run([sys.executable, *(mounts.get(word, word) for word in (path, *arguments))], check=True)
    assert "nvidia.com/gpu.count=8\n" in (tmp_path / "out").read_text()

    publish(fleet, labeler_apply=True, labeler_namespace="default", labels="nfd", nfd_namespace="default")
    assert (cluster.get("jobs"), (fleet.state / "kubernetes/labeler.yaml").exists()) == ({}, False)

    fleet.unplug("b")
    fleet.run("retire", target="b", rackwise_kubernetes_nfd_namespace="default")
    assert list(cluster.get("nodefeatures")) == ["rackwise-a"]

    fleet.variables["rackwise_slurm_allow_removal"] = True
    publish(fleet, state="absent", **settings)
    assert cluster.get("nodefeatures,nodefeaturegroups,topologies.kai.scheduler,topologies.kueue.x-k8s.io,jobs") == {}
    assert cluster.get("configmaps")["slurm"]["data"] == {"other": "kept"}
