"""Puts the report together from the state folder."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.ordering import natural_key
from ..inputs.hostlist import abridge, expand
from ..inputs.times import is_ahead, now
from ..inputs.variables import Variables
from ..labels.topology_labels import Schemes
from ..model.layout import NO_SUB_DOMAIN, BlockLayout, Unit
from ..model.placement import Located
from ..slurm.site.topologies import read_topologies
from ..state.duplicates import duplicate_notes
from ..state.folder import State
from ..state.layouts import load_layout
from ..state.placements import load_unretired
from ..state.wiring import load_wiring
from .hosts import HostReader
from .insight.changes import HardwareChange, changes_since
from .insight.incidents import Thresholds
from .insight.outliers import find_outliers
from .insight.rails import miswired_rails
from .insight.versions import find_versions, versions_among
from .model import FleetReport, HostView
from .problems import find_problems


def assemble(
    state: State,
    located: Mapping[str, Located],
    variables: Variables,
    schemes_of: Callable[[str], Schemes],
    since: datetime,
    addresses: Mapping[str, str] | None = None,
) -> FleetReport:
    """``located`` has every member of the fleet."""
    generated, wiring = now(), load_wiring(state)
    thresholds = Thresholds(variables.incident_share, variables.incident_min_hosts)
    reader = HostReader(state, schemes_of, generated - timedelta(hours=variables.report_stale_hours), wiring)
    hosts = {
        name: reader.view(name, located[name], (addresses or {}).get(name)) for name in sorted(located, key=natural_key)
    }
    placements = {name: host.placement for name, host in hosts.items()}
    hardware = {name: host.hardware for name, host in hosts.items() if host.hardware}
    layouts = {name: load_layout(state, name).layout for name in read_topologies(variables).named}
    blocks = {name: layout for name, layout in layouts.items() if isinstance(layout, BlockLayout)}
    parts = (part for each in hardware.values() for part in each.parts)
    serials = {part.uuid: part.serial for part in parts if part.uuid and part.serial and part.serial != part.uuid}
    changes = _with_silent_origins(changes_since(state, hosts, since, serials), hosts.values())
    return FleetReport(
        generated=generated,
        changes_since=since,
        hosts=tuple(hosts.values()),
        problems=tuple(find_problems(hosts, wiring, thresholds, timedelta(minutes=variables.incident_window_minutes))),
        outliers=(*miswired_rails(wiring, placements), *find_outliers(hardware)),
        changes=changes,
        versions=find_versions(hardware),
        layouts=blocks,
        racks=_racks_of_placeholders(state, blocks.values()),
        fleet_size=len(hosts),
        notes=(*duplicate_notes(state, hosts), *_clock_note(hosts.values(), changes)),
    )


def _racks_of_placeholders(state: State, layouts: Iterable[BlockLayout]) -> dict[Unit, tuple[str, ...]]:
    """A domain's name is often a UUID, which tells nobody where to go. Its hosts may have left the inventory."""
    empty = (block for layout in layouts for block in layout.blocks if not block.hosts)
    racks: dict[Unit, set[str]] = {(each.domain, unit): set() for each in empty if each.domain for unit in each.units}
    for place in load_unretired(state).values() if racks else ():
        if place.rack and (unit := (place.domain or "", place.sub_domain or NO_SUB_DOMAIN)) in racks:
            racks[unit].add(place.rack)
    return {unit: tuple(sorted(names, key=natural_key)) for unit, names in racks.items()}


def _clock_note(hosts: Iterable[HostView], changes: Iterable[HardwareChange]) -> Iterator[str]:
    ahead = {host.name for host in hosts if any(map(is_ahead, (host.seen, host.checked, host.silent_since)))}
    if ahead := ahead | {change.host for change in changes if is_ahead(change.time)}:
        yield f"Records of {abridge(ahead)} are dated in the future, so a control node's clock is or was wrong."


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


def narrowed(report: FleetReport, hostlist: str) -> FleetReport:
    """Causes and peers were found in the whole fleet. A problem stays if it touches or exposes one of the hosts."""
    members, names = {host.name for host in report.hosts}, set(expand(hostlist))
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
        versions=versions_among(report.versions, kept),
        narrowed_to=hostlist,
        orphans=(),
        notes=(*report.notes, *([f"Not in the fleet: {abridge(strangers)}"] if strangers else ())),
    )
