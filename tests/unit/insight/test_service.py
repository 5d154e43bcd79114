"""The lists that lead the page, from synthetic hosts and views."""

from dataclasses import replace
from datetime import timedelta

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Verdict
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.times import now, stamp
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.scheduling import (
    HostSighting,
    NodeStanding,
    SchedulerView,
    Workload,
    view_of,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.host_view import HostView
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight import service

NOW = now()
HOUR = timedelta(hours=1)
STALE = NOW - 24 * HOUR
BIG, SMALL = Workload("9", "train", "user1"), Workload("3", "test", "user2")


def host(name, health, **statuses):
    checks = {check: Verdict(status, "") for check, status in statuses.items()}
    silent = NOW if health == "unreachable" else None
    return HostView(name, health, Placement(), checked=NOW - HOUR, silent_since=silent, checks=checks)


HOSTS = [
    host("open", "fault", GpuEcc="fault", GpuXid="pass"),
    host("draining", "fault", RdmaLink="fault"),
    host("silent", "unreachable", GpuEcc="pass"),
    host("busy", "healthy", GpuEcc="pass"),
    host("forgotten", "healthy", GpuEcc="pass"),
    host("old", "stale", GpuEcc="pass"),
    host("unjudged", "healthy", GpuEcc="skipped"),
    host("login", "fault", GpuEcc="fault"),
]
NODES = {
    "open": NodeStanding("open", "MIXED", True, None, (SMALL, BIG)),
    "draining": NodeStanding("draining", "MIXED+DRAIN", False, "link", (BIG,)),
    **{name: NodeStanding(name, "ALLOCATED", True, None, (BIG,)) for name in ("silent", "busy")},
    **{name: NodeStanding(name, "IDLE+DRAIN", False, "fan", (), NOW) for name in ("forgotten", "old", "unjudged")},
}
VIEW = SchedulerView(NOW, NODES)


def lists(view, hosts=HOSTS):
    makers = (service.faulty_taking_work, service.healthy_out_of_service, service.jobs_hit, service.blind_spots)
    return [make(hosts, {"slurm": view}, STALE) for make in makers]


def standing(name, view):
    return service.plain_standing(name, "slurm", {"slurm": view}, STALE)


def test_the_three_lists():
    faulty, idle, hit, blind = lists(VIEW)
    assert [(each["host"], each["checks"]) for each in map(service.plain_mismatch, faulty)] == [("open", ["GpuEcc"])]
    assert [(each["host"], each["reason"]) for each in map(service.plain_mismatch, idle)] == [("forgotten", "fan")]
    assert [(each["id"], each["size"], each["hosts"]) for each in map(service.plain_hit, hit)] == [
        ("9", 4, {"open": ["GpuEcc"], "draining": ["RdmaLink"], "silent": ["Unreachable"]}),
        ("3", 1, {"open": ["GpuEcc"]}),
    ]
    assert [(each.hosts, each.reason) for each in blind] == [
        (("login",), "Slurm lists no node by that name (see rackwise_slurm_name)")
    ]


def test_an_unlisted_host_is_no_blind_spot_if_it_is_well_or_the_other_scheduler_has_it():
    cluster = SchedulerView(NOW, {"login": NodeStanding("login", "Ready", True)})
    hosts = [*HOSTS, host("storage", "healthy", GpuEcc="pass")]
    assert service.blind_spots(hosts, {"slurm": VIEW, "kubernetes": cluster}, STALE) == ()


@pytest.mark.parametrize(
    ("view", "reason"),
    [
        (VIEW._replace(problem="it is down"), "it is down"),
        (VIEW._replace(seen=NOW - 30 * HOUR), "its last answer is 30 h old"),
        (VIEW._replace(seen=NOW + 30 * HOUR), "its last answer is dated in the future"),
    ],
)
def test_a_view_in_doubt_claims_nothing(view, reason):
    *claims, (spot,) = lists(view)
    assert claims == [(), (), ()]
    assert (service.plain_blind_spot(spot)["reason"], len(spot.hosts)) == (reason, len(HOSTS))
    plain = standing("open", view)
    assert (plain["state"], plain["reason"], plain["jobs"], plain["seen"]) == (
        "unknown",
        reason,
        None,
        stamp(view.seen),
    )
    assert plain["last"]["state"] == "MIXED"


def test_one_clusters_failure_leaves_the_others_hosts_known():
    view = view_of(NODES, dict.fromkeys(NODES, HostSighting(NOW)) | {"forgotten": HostSighting(NOW, "it is down")})
    faulty, idle, __, (spot,) = lists(view)
    assert (len(faulty), idle, spot.hosts) == (1, (), ("forgotten",))
    assert standing("login", view) is None


def test_verdicts_from_before_an_automatic_drain_are_no_evidence():
    view = VIEW._replace(nodes={"forgotten": NODES["forgotten"]._replace(is_automatic=True, since=NOW - HOUR / 2)})
    assert lists(view)[1] == ()
    assert len(lists(view, [replace(HOSTS[4], checked=NOW)])[1]) == 1


def test_a_hosts_key():
    plain = standing("draining", VIEW)
    assert (plain["state"], plain["reason"], plain["seen"]) == ("MIXED+DRAIN", "link", stamp(NOW))
    assert [(job["id"], job["name"], job["owner"]) for job in plain["jobs"]] == [("9", "train", "user1")]
    assert standing("login", VIEW)["state"] == "unknown"
    assert service.plain_standing("open", "kubernetes", {"slurm": VIEW}, STALE) is None
    refused = standing("forgotten", VIEW._replace(work_problem="refused"))
    assert (refused["state"], refused["jobs"], refused["jobs_unknown"]) == ("IDLE+DRAIN", None, "refused")
