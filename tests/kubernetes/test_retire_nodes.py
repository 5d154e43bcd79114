"""Retiring hosts, against a real API server."""

import json
import os

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.install import receipts

pytestmark = pytest.mark.skipif(os.path.exists(receipts.FOLDER), reason="this machine has the roles installed")

ROLE = [{"hosts": "all", "gather_facts": False, "roles": ["rackwise.fleet.kubernetes"]}]
REASONS = {"Ready": "KubeletReady", "GpuXid": "GpuXidHasIssues"}
CLEARED = ({"theirs": "kept"}, {"Ready"})


@pytest.fixture
def fleet(fleet, cluster):
    fleet.run(ROLE)
    conditions = [{"type": name, "reason": reason, "status": "True"} for name, reason in REASONS.items()]
    for name in ("a", "b"):
        patch = json.dumps({"status": {"conditions": conditions}})
        cluster.kubectl("patch", "node", name, "--subresource=status", "-p", patch)
    return fleet


def nodes(cluster):
    return {
        name: (node["metadata"]["labels"], {each["type"] for each in node["status"]["conditions"]})
        for name, node in cluster.get("nodes").items()
    }


def test_a_dead_hosts_node_is_cleared(fleet, cluster):
    fleet.unplug("a")
    before = nodes(cluster)
    assert "nvidia.com/gpu.count" in before["a"][0]
    fleet.run("retire", "--check", target="a")
    refused = fleet.run("retire", target="a", rackwise_kubernetes_context="guest", succeeds=False)
    assert "cannot list the Nodes" in refused.text
    assert nodes(cluster) == before
    assert "a: cleared of our labels and conditions" in fleet.run("retire", target="a").text
    assert nodes(cluster) == {**before, "a": CLEARED}


def test_a_departed_hosts_node_is_cleared_unless_another_host_has_it(fleet, cluster):
    (fleet.state / "hosts/b").rename(fleet.state / "hosts/b.example.org")  # its record has the hostname b
    fleet.hosts = {"renamed": {**fleet.hosts["a"], "rackwise_kubernetes_name": "a"}}
    before = nodes(cluster)
    assert "a: Kubernetes was left alone" in fleet.run("retire", target="a,b.example.org").text
    assert nodes(cluster) == {**before, "b": CLEARED}
