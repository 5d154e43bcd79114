"""The schedulers' view, on the real API server."""

import json

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes import api
from support.engine import PretendRun
from support.kubernetes_lab import node
from support.mornings import ecc
from support.schedulers import ask, judge, reported
from support.slurm_lab import wait_for

READY = {"conditions": [{"type": "Ready", "status": "True"}]}
LOST = {"conditions": [{"type": "Ready", "status": "Unknown", "message": "Kubelet stopped posting node status."}]}
DAEMON = {"apiVersion": "apps/v1", "kind": "DaemonSet", "name": "agent", "uid": "1", "controller": True}


def pod(name, host, **metadata):
    spec = {"nodeName": host, "containers": [{"name": "main", "image": "none"}], "automountServiceAccountToken": False}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "ml", **metadata}, "spec": spec}


def patch(cluster, kind, name, **parts):
    for part, value in parts.items():
        where = ["--subresource=status"] if part == "status" else []
        cluster.kubectl("patch", kind, name, "-n", "ml", *where, "--type=merge", "-p", json.dumps({part: value}))


@pytest.fixture
def staged(cluster):
    """``a`` is ready, in a pool, and runs ml/train. ``b`` is cordoned, and runs ml/serve."""
    basics = [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ml"}},
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default", "namespace": "ml"}},
    ]
    cluster.kubectl("apply", "--validate=false", "-f", "-", items=basics)
    cluster.create(
        *(pod("train", "a"), pod("serve", "b"), pod("done", "a"), pod("waiting", None)),
        pod("agent", "a", ownerReferences=[DAEMON]),
        pod("static", "a", annotations={"kubernetes.io/config.mirror": "1"}),
    )
    patch(cluster, "pod", "train", status={"phase": "Running", "startTime": "2026-01-02T03:04:05Z"})
    patch(cluster, "pod", "done", status={"phase": "Succeeded"})
    patch(cluster, "node", "a", status=READY, spec={"taints": [{"key": "nvidia.com/gpu", "effect": "NoSchedule"}]})
    patch(cluster, "node", "b", status=READY, spec={"taints": None})
    cluster.kubectl("cordon", "b")
    yield cluster
    cluster.kubectl("delete", "pods", "--all", "-n", "ml", "--force", "--wait=false")


def test_pods_and_a_cordon_are_reported_and_a_refusal_costs_only_its_part(staged, tmp_path, monkeypatch):
    monkeypatch.setattr(api, "PAGE", 2)
    pressed = {"taints": [{"key": "node.kubernetes.io/disk-pressure", "effect": "NoSchedule"}]}
    staged.create(node("c.example.org") | {"status": LOST}, node("d") | {"status": READY})
    patch(staged, "node", "d", spec=pressed)
    hosts = {"a": {}, "b": {}, "c": {"kubernetes_name": "c.example.org"}, "d": {}, "login": {}}
    run = PretendRun(tmp_path, hosts, given={"kubernetes_kubeconfig": str(staged.kubeconfig)})

    first = ask(run)["kubernetes"]
    assert {host: (each.state, each.takes_work, each.reason) for host, each in first.nodes.items()} == {
        "a": ("Ready", True, None),
        "b": ("Ready,SchedulingDisabled", False, "cordoned"),
        "c": ("NotReady", False, "Kubelet stopped posting node status.; tainted node.kubernetes.io/not-ready"),
        "d": ("Ready", False, "tainted node.kubernetes.io/disk-pressure"),
    }
    shown = dict(line.split()[:2] for line in staged.kubectl("get", "nodes", "--no-headers").splitlines())
    assert {each.name: each.state for each in first.nodes.values()} == shown
    assert [work.id for each in first.nodes.values() for work in each.work] == ["ml/train", "ml/serve"]
    assert first.nodes["a"].work[0].started.isoformat() == "2026-01-02T03:04:05+00:00"
    assert (first.problem, run.warnings) == (None, [])

    judge(run.state, ["a", "b"], a=ecc(1))
    report, summary = reported(run)
    service = report["service"]
    assert [(each["host"], each["state"]) for each in service["faulty_taking_work"]] == [("a", "Ready")]
    assert [(each["host"], each["reason"]) for each in service["healthy_out_of_service"]] == [("b", "cordoned")]
    assert [(each["id"], each["hosts"]) for each in service["jobs_hit"]] == [("ml/train", {"a": ["GpuEcc"]})]
    assert [each["id"] for each in report["hosts"][1]["kubernetes"]["pods"]] == ["ml/serve"]
    assert "still taking work: a out of service but healthy: b jobs hit: ml/train " in summary
    first = ask(run)["kubernetes"]

    hosts["b"]["kubernetes_context"] = "guest"
    refused = ask(run)["kubernetes"]
    assert (refused.sighting("a").problem, refused.nodes) == (None, first.nodes)
    assert "cannot list the Nodes: nodes is forbidden" in refused.sighting("b").problem
    assert refused.sighting("b").seen == first.seen
    report, summary = reported(run)
    assert (report["service"]["healthy_out_of_service"], len(report["service"]["jobs_hit"])) == ([], 1)
    assert "Kubernetes is unknown for b: cannot list the Nodes" in summary

    staged.kubectl("create", "clusterrole", "node-lister", "--verb=list", "--resource=nodes")
    staged.kubectl("create", "clusterrolebinding", "node-lister", "--clusterrole=node-lister", "--user=guest")
    try:
        wait_for(lambda: "yes" in staged.kubectl("auth", "can-i", "list", "nodes", "--context=guest", check=False))
        partly = ask(run)["kubernetes"]
    finally:
        staged.kubectl("delete", "clusterrole,clusterrolebinding", "node-lister")
    assert (partly.problem, partly.nodes["b"].reason, partly.nodes["b"].work) == (None, "cordoned", ())
    assert "pods is forbidden" in partly.sighting("b").work_problem
    assert partly.nodes["a"] == first.nodes["a"]
