"""What a scheduler says of the fleet's hosts."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, NamedTuple

SchedulerKind = Literal["slurm", "kubernetes"]


class Workload(NamedTuple):
    """A job or a pod."""

    id: str  # a job's number, or a pod's namespace/name
    name: str
    owner: str  # a job's user, or a pod's namespace


class NodeStanding(NamedTuple):
    name: str  # the scheduler's for the host
    state: str  # in the scheduler's words, such as MIXED+DRAIN or Ready,SchedulingDisabled
    takes_work: bool  # new work may start on it
    reason: str | None = None
    work: tuple[Workload, ...] = ()


class SchedulerView(NamedTuple):
    """A scheduler that is not configured has none."""

    seen: datetime | None  # None if it has never answered
    nodes: Mapping[str, NodeStanding]  # by inventory name, as of ``seen``
    problem: str | None = None  # why the last attempt gave no answer. What it says now is then unknown
