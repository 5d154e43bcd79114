"""Puts the report together from the state folder."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.ordering import natural_key
from ..inputs.hostlist import abridge
from ..inputs.times import now
from ..model.layout import BlockLayout
from ..model.placement import Located
from ..state.folder import State
from ..state.layouts import load_layout
from ..state.wiring import load_wiring
from .hosts import HostReader
from .insight.changes import HardwareChange, changes_since
from .insight.outliers import find_outliers
from .insight.rails import miswired_rails
from .model import FleetReport, HostView
from .problems import find_problems
from .settings import ReportSettings


def assemble(state: State, located: Mapping[str, Located], settings: ReportSettings, since: datetime) -> FleetReport:
    """``located`` has every member of the fleet."""
    generated, wiring = now(), load_wiring(state)
    reader = HostReader(state, settings.label_schemes, settings.stale_after, generated)
    hosts = {name: reader.view(name, located[name]) for name in sorted(located, key=natural_key)}
    placements = {name: host.placement for name, host in hosts.items()}
    hardware = {name: host.hardware for name, host in hosts.items() if host.hardware}
    layouts = {name: load_layout(state, name).layout for name in settings.layouts}
    return FleetReport(
        generated=generated,
        changes_since=since,
        hosts=tuple(hosts.values()),
        problems=tuple(find_problems(hosts, wiring, settings.thresholds, settings.outage_window)),
        outliers=(*miswired_rails(wiring, placements), *find_outliers(hardware)),
        changes=_with_silent_origins(changes_since(state, hosts, since), hosts.values()),
        layouts={name: layout for name, layout in layouts.items() if isinstance(layout, BlockLayout)},
        fleet_size=len(hosts),
    )


def _with_silent_origins(changes: Iterable[HardwareChange], hosts: Iterable[HostView]) -> tuple[HardwareChange, ...]:
    """Spare parts are taken from dead hosts, which never report the loss."""
    donors = {
        part.serial: host
        for host in hosts
        if host.hardware and (host.silent_since or host.is_stale)
        for part in host.hardware.parts
        if part.serial
    }

    def traced(change: HardwareChange) -> HardwareChange:
        donor = donors.get(change.serial or "") if change.event in ("added", "swapped") else None
        if donor is None or donor.name == change.host or (donor.seen or change.time) > change.time:
            return change
        return change._replace(event="moved", detail=f"from {donor.name}, {change.detail}", origin=donor.name)

    return tuple(map(traced, changes))


def narrowed(report: FleetReport, hostlist: str, names: Collection[str]) -> FleetReport:
    """Causes and peers were found in the whole fleet. A problem stays if it touches or exposes one of the hosts."""
    members = {host.name for host in report.hosts}
    found = {name: name if name in members else report.slurm_names.get(name) for name in names}
    kept = members.intersection(found.values())
    if not kept:
        raise RackwiseError(f"rackwise_report_hosts: none of {abridge(names)} is in the fleet")
    strangers = [name for name, host in found.items() if host is None]
    return replace(
        report,
        hosts=tuple(host for host in report.hosts if host.name in kept),
        problems=tuple(each for each in report.problems if kept & {*each.incident.hosts, *each.incident.exposed}),
        outliers=tuple(each for each in report.outliers if each.host in kept),
        changes=tuple(each for each in report.changes if kept & {each.host, each.origin}),
        narrowed_to=hostlist,
        orphans=(),
        notes=(*report.notes, *([f"Not in the fleet: {abridge(strangers)}"] if strangers else ())),
    )
