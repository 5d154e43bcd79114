"""``schedulers/``: the last answer of Slurm and of Kubernetes. It describes others' doings, so it is never a change."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_list, as_mapping
from ..inputs.decode import decode
from ..inputs.times import stamp
from ..model.scheduling import (
    SCHEDULER_NAMES,
    HostSighting,
    NodeStanding,
    SchedulerKind,
    SchedulerView,
    Workload,
    view_of,
)
from .folder import State

FOLDER = "schedulers"


class _Sighted(NamedTuple):
    sighting: HostSighting
    hosts: tuple[str, ...]


class _Placed(NamedTuple):
    """A job is stored once, however many hosts it has."""

    work: Workload
    hosts: tuple[str, ...]


def load_schedulers(state: State) -> Mapping[SchedulerKind, SchedulerView]:
    """A damaged file is passed over with a warning."""
    views = {kind: state.load_or_warn(_file(kind), _read, "the next answer replaces it") for kind in SCHEDULER_NAMES}
    return {kind: view for kind, view in views.items() if view}


def view_to_replace(state: State, kind: SchedulerKind) -> SchedulerView | None:
    return state.load_or_set_aside(_file(kind), _read)


def has_view(state: State, kind: SchedulerKind) -> bool:
    return f"{kind}.json" in state.names_in(FOLDER)


def store_view(state: State, kind: SchedulerKind, view: SchedulerView | None) -> None:
    if view is None:
        state.write_text(_file(kind), None, counts=False)
        state.remove_if_empty(FOLDER)
        return
    sighted, placed = defaultdict(list), defaultdict(list)
    for host, sighting in view.sightings.items():
        sighted[sighting].append(host)
    for host, node in view.nodes.items():
        for work in node.work:
            placed[work].append(host)
    data = {
        "sightings": [{"sighting": _plain(each), "hosts": hosts} for each, hosts in sighted.items()],
        "nodes": {host: _plain(node._replace(work=())) for host, node in view.nodes.items()},
        "work": [{"work": _plain(each), "hosts": hosts} for each, hosts in placed.items()],
    }
    state.write(_file(kind), data, counts=False)


def _file(kind: SchedulerKind) -> str:
    return f"{FOLDER}/{kind}.json"


def _plain(record: HostSighting | NodeStanding | Workload) -> dict[str, object]:
    fields = ((name, value) for name, value in record._asdict().items() if value not in (None, ()))
    return {name: stamp(value) if isinstance(value, datetime) else value for name, value in fields}


def _read(data: dict[str, Any]) -> SchedulerView:
    sighted = [decode(_Sighted, each, "sightings") for each in as_list(data.get("sightings"), "sightings")]
    sightings = {host: each.sighting for each in sighted for host in each.hosts}
    work = defaultdict(list)
    for placed in (decode(_Placed, each, "work") for each in as_list(data.get("work"), "work")):
        for host in placed.hosts:
            work[host].append(placed.work)
    nodes = {
        host: decode(NodeStanding, each, f"nodes.{host}")._replace(work=tuple(work.get(host, ())))
        for host, each in as_mapping(data.get("nodes"), "nodes").items()
    }
    if undated := nodes.keys() - sightings.keys():
        raise RackwiseError(f"it does not say when {min(undated)} was seen")
    return view_of(nodes, sightings)
