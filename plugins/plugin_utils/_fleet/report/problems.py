"""From the hosts' verdicts and silences to the problems that need action."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import get_args

from ....module_utils._node.base.ordering import most_common, natural_key
from ....module_utils._node.base.parsing import attempt
from ....module_utils._node.model.verdict import Action, Status
from ..inputs.times import is_ahead
from ..state.wiring import Wiring
from .insight.incidents import Incident, Thresholds, find_incidents, in_order_of_size
from .insight.rails import leaves_of
from .model import UNREACHABLE, HostView, Problem

Hosts = Mapping[str, HostView]


def find_problems(hosts: Hosts, wiring: Wiring, thresholds: Thresholds, outage_window: timedelta) -> list[Problem]:
    placements = {name: host.placement for name, host in hosts.items()}
    incidents = find_incidents(_statuses(hosts), placements, thresholds)
    for outage in _outages(hosts, outage_window):
        if len(outage) < thresholds.min_hosts:
            incidents += (Incident(UNREACHABLE, "host", host, (host,)) for host in outage)
        else:
            # A host that was dead already says nothing of this outage.
            earlier: dict[str, Status] = {name: "skipped" for name, host in hosts.items() if host.silent_since}
            incidents += find_incidents({UNREACHABLE: earlier | dict.fromkeys(outage, "fault")}, placements, thresholds)
    sizes = Counter(place.domain for place in placements.values())
    out = Counter(host.placement.domain for host in hosts.values() if host.silent_since or host.health == "fault")

    def domains(incident: Incident) -> tuple[tuple[str, int, int], ...]:
        names = {domain for host in incident.hosts if (domain := placements[host].domain)}
        return tuple((name, sizes[name] - out[name], sizes[name]) for name in sorted(names, key=natural_key))

    return [_problem(each, hosts, wiring)._replace(domains=domains(each)) for each in in_order_of_size(incidents)]


def _statuses(hosts: Hosts) -> dict[str, dict[str, Status]]:
    statuses: dict[str, dict[str, Status]] = defaultdict(dict)
    for name, host in hosts.items():
        is_outdated = host.is_stale or host.silent_since is not None  # then only a fault still counts
        for check, verdict in host.checks.items():
            statuses[check][name] = "unknown" if is_outdated and verdict.status != "fault" else verdict.status
    return statuses


def _outages(hosts: Hosts, window: timedelta) -> Iterator[list[str]]:
    """The silent hosts, parted wherever none fell silent for longer than the window."""
    silent = sorted((host.silent_since, name) for name, host in hosts.items() if host.silent_since)
    outage: list[str] = []
    for index, (since, name) in enumerate(silent):
        outage.append(name)
        if index + 1 == len(silent) or silent[index + 1][0] - since > window:
            yield outage
            outage = []


def _problem(incident: Incident, hosts: Hosts, wiring: Wiring) -> Problem:
    if incident.check == UNREACHABLE:
        since = min(filter(None, (hosts[host].silent_since for host in incident.hosts)))
        return Problem(incident, "no answer", "inspect", True, None if is_ahead(since) else since)
    verdicts = {host: hosts[host].checks[incident.check] for host in incident.hosts}
    times = (attempt(datetime.fromisoformat, verdict.since) for verdict in verdicts.values())
    leaves = {leaf for host, verdict in verdicts.items() for leaf in leaves_of(wiring, host, verdict.entities)}
    return Problem(
        incident,
        message=most_common(verdict.message for verdict in verdicts.values()) or "",
        action=max((verdict.action for verdict in verdicts.values()), key=get_args(Action).index),
        is_enforced=any(verdict.is_enforced_fault for verdict in verdicts.values()),
        since=min((time for time in times if time and time.tzinfo and not is_ahead(time)), default=None),
        leaves=tuple(sorted(leaves, key=natural_key)),
    )
