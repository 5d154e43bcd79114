"""What a scheduler says of the fleet's hosts."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from ..inputs.times import age, is_ahead

SchedulerKind = Literal["slurm", "kubernetes"]
SCHEDULER_NAMES: Mapping[SchedulerKind, str] = {"slurm": "Slurm", "kubernetes": "Kubernetes"}


class Workload(NamedTuple):
    """A job or a pod."""

    id: str  # a job's number, or a pod's namespace/name
    name: str
    owner: str  # a job's user, or a pod's namespace
    state: str | None = None
    started: datetime | None = None
    number: str | None = None  # its own, for a job whose id is that of an array's task or a heterogeneous job's part


class NodeStanding(NamedTuple):
    name: str  # the scheduler's for the host
    state: str  # in the scheduler's words, such as MIXED+DRAIN or Ready,SchedulingDisabled
    takes_work: bool  # new work may start on it
    reason: str | None = None
    work: tuple[Workload, ...] = ()
    since: datetime | None = None  # when it stopped taking work, if the scheduler says
    is_automatic: bool = False  # it was the scheduler or our checks that took it out of service, and not a person


class HostSighting(NamedTuple):
    """How well one host is known. Hosts differ in this, since they may be in different clusters."""

    seen: datetime | None = None
    problem: str | None = None
    work_problem: str | None = None

    def doubt(self, stale_before: datetime) -> str | None:
        """Why what was seen may not be taken for the present."""
        if self.problem or self.seen is None:
            return self.problem or "it has never answered"
        if is_ahead(self.seen):
            return "its last answer is dated in the future"
        return f"its last answer is {age(self.seen)} old" if self.seen < stale_before else None


class SchedulerView(NamedTuple):
    """A scheduler that is not configured has none. Of several clusters, it has the oldest time and every problem."""

    seen: datetime | None  # None if it has never answered
    nodes: Mapping[str, NodeStanding]  # by inventory name, as of ``seen``
    problem: str | None = None  # why the last attempt gave no answer. What it says now is then unknown
    work_problem: str | None = None  # why the states came without the jobs or pods, which are then unknown
    sightings: Mapping[str, HostSighting] = {}  # for each host that it was asked about

    def sighting(self, host: str) -> HostSighting | None:
        """None for a host that is not this scheduler's."""
        if self.sightings:
            return self.sightings.get(host)
        return HostSighting(self.seen, self.problem, self.work_problem)


class SchedulerAnswer(NamedTuple):
    """What one Slurm controller or one cluster says."""

    nodes: Mapping[str, NodeStanding]  # by its own names
    work_problem: str | None = None


class JobPart(NamedTuple):
    """A Slurm job, an array's task, or a part of a heterogeneous job."""

    work: Workload
    nodes: tuple[str, ...]  # by Slurm's names
    ended: datetime | None = None


def view_of(nodes: Mapping[str, NodeStanding], sightings: Mapping[str, HostSighting]) -> SchedulerView:
    distinct = dict.fromkeys(sightings.values())
    return SchedulerView(
        seen=min(filter(None, (each.seen for each in distinct)), default=None),
        nodes=nodes,
        problem="; ".join(dict.fromkeys(each.problem for each in distinct if each.problem)) or None,
        work_problem="; ".join(dict.fromkeys(each.work_problem for each in distinct if each.work_problem)) or None,
        sightings=sightings,
    )
