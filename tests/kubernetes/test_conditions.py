"""Removing retired conditions, against a real API server."""

import json
import os

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes.api import Api, ApiError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes.conditions import remove_conditions
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.npd_profiles import Profile, Profiles

ROLE = [{"hosts": "a", "gather_facts": False, "roles": ["rackwise.fleet.health_checks"]}]
REASONS = {
    "Ready": "KubeletReady",
    "GpuCount": "GpuCountHasNoIssues",
    "GpuXid": "GpuXidHasIssues",
    "GpuEcc": "SomeoneElsesReason",
}


def publish(cluster, reasons):
    conditions = [{"type": name, "reason": reason, "status": "True"} for name, reason in reasons.items()]
    cluster.kubectl(
        "patch", "node", "a", "--subresource=status", "-p", json.dumps({"status": {"conditions": conditions}})
    )


def conditions(cluster):
    return {each["type"] for each in cluster.get("nodes")["a"]["status"].get("conditions", ())}


def connect(cluster, user="admin"):
    return Api(str(cluster.kubeconfig), user, 60)


@pytest.fixture
def cluster(cluster):
    publish(cluster, REASONS)
    return cluster


def test_only_our_retired_conditions_go_and_only_once(cluster):
    api = connect(cluster)
    preview = remove_conditions(api, "a", {"GpuXid", "GpuEcc"}, check_mode=True)
    assert conditions(cluster) == REASONS.keys()
    assert remove_conditions(api, "a", {"GpuXid", "GpuEcc"}) == preview
    assert conditions(cluster) == {"Ready", "GpuCount", "GpuEcc"}
    writes = cluster.writes()
    assert [remove_conditions(api, node, {"GpuXid"}) for node in ("a", "b", "gone")] == [None, None, None]
    assert cluster.writes() == writes


def test_a_condition_that_arrives_meanwhile_survives(cluster):
    api = connect(cluster)
    merge = api.merge

    def merge_late(path, body):
        publish(cluster, {"DiskPressure": "KubeletHasDiskPressure"})
        merge(path, body)

    api.merge = merge_late
    remove_conditions(api, "a", {"GpuCount", "GpuXid"})
    assert conditions(cluster) == {"Ready", "GpuEcc", "DiskPressure"}


def test_a_refusal_is_an_error(cluster):
    with pytest.raises(ApiError, match="403"):
        remove_conditions(connect(cluster, "guest"), "a", {"GpuXid"})


def test_the_role_clears_up_after_itself(cluster, fleet):
    if os.path.exists("/etc/rackwise/health.json"):
        pytest.skip("this machine has the health checks installed")
    Profiles(State(str(fleet.state)), ["a"]).record("a", Profile(("GpuCount",), 300, 60, "/usr/bin/python3", "/"))
    assert fleet.run(ROLE, rackwise_health_checks_state="absent").changed == {"a": 1}
    assert conditions(cluster) == {"Ready", "GpuXid", "GpuEcc"}
    fleet.run(ROLE, rackwise_health_checks_state="absent", rackwise_health_clean_conditions=True)
    assert conditions(cluster) == {"Ready", "GpuEcc"}
