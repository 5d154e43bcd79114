"""Words the page's lists: problems, outliers, and hosts that are not known to be well."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.ordering import grouped, most_common
from ....module_utils._node.model.verdict import Action
from ..inputs.hostlist import counted, fold, in_order
from ..inputs.times import age
from .insight.outliers import Outlier
from .model import UNREACHABLE, FleetReport, Health, HostView, Problem

STATES: dict[Health, str] = {
    "fault": "A check found a fault.",
    "unreachable": "No answer in the last run. The last record is shown.",
    "unseen": "In the inventory, with no record at all.",
    "stale": "The record is old or dated in the future, and may no longer be true.",
    "unchecked": "Facts were gathered, but no health check has run.",
    "unknown": "A check could not tell.",
    "warn": "A check gave a warning.",
    "healthy": "Every check that applies has passed.",
}
ADVICE: dict[Action, str] = {
    "none": "",
    "watch": "Watch",
    "restart-job": "Restart the job",
    "reconfigure": "Reconfigure",
    "fix-software": "Fix the software",
    "check-link": "Check the link",
    "inspect": "Inspect",
    "reset": "Reset the device",
    "reboot": "Reboot",
    "replace": "Replace the part",
}
_MOST_NAMED = 8


class Item(NamedTuple):
    """One entry of a list."""

    state: str  # a health, or "outlier"
    title: str
    message: str
    hosts: Sequence[str]
    cause: str = ""  # the component that the hosts share
    advice: str = ""
    aside: str = ""
    exposed: Sequence[str] = ()
    details: Sequence[tuple[str, str]] = ()


def hostlist_of(names: Collection[str]) -> str:
    try:
        return fold(in_order(names))
    except RackwiseError:  # an inventory allows names that Slurm does not
        return ",".join(in_order(names))


def problem_items(report: FleetReport) -> list[Item]:
    return [_problem(problem, report.generated) for problem in report.problems]


def outlier_items(report: FleetReport) -> list[Item]:
    alike = grouped(report.outliers, lambda outlier: (outlier.what, outlier.value, outlier.usual, outlier.group))
    return sorted(map(_outlier, alike.values()), key=lambda item: -len(item.hosts))


def unconfirmed_items(report: FleetReport) -> list[Item]:
    """Hosts whose records are missing or old, then each check that warns or cannot tell. Silence is a problem."""
    items = [
        Item(state, state.capitalize(), STATES[state], [host.name for host in hosts], aside=_last_seen(hosts, report))
        for state in ("unseen", "stale", "unchecked")
        if (hosts := [host for host in report.hosts if host.health == state or (state == "stale" and host.is_stale)])
    ]
    messages: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for host in report.hosts:
        for check, verdict in host.checks.items():
            if verdict.status in ("warn", "unknown"):
                messages[verdict.status, check][host.name] = verdict.message
    for (status, check), said in sorted(messages.items(), key=lambda each: (-len(each[1]), each[0])):
        aside = "warning" if status == "warn" else "could not tell"
        items.append(Item(status, check, most_common(said.values()) or "", list(said), aside=aside))
    return items


def _problem(problem: Problem, now: datetime) -> Item:
    incident = problem.incident
    is_silent = incident.check == UNREACHABLE
    mode = "" if is_silent else "enforced" if problem.is_enforced else "report-only"
    lasting = f"for {age(problem.since, now)}" if problem.since else ""
    short = [f"{name} ({serving} of {size} in service)" for name, serving, size in problem.domains]
    details = (("Left short", _listed(short)), ("Cabled to", _listed(problem.leaves)))
    return Item(
        "unreachable" if is_silent else "fault",
        incident.check,
        problem.message,
        incident.hosts,
        _cause(problem),
        ADVICE[problem.action],
        " · ".join(filter(None, [lasting, mode])),
        incident.exposed,
        [(label, text) for label, text in details if text],
    )


def _cause(problem: Problem) -> str:
    """Tier 0 can be a group of leaves, of which the faulty ports single one out."""
    incident = problem.incident
    if incident.scope == "tier-0" and len(problem.leaves) == 1:
        return f"leaf switch {problem.leaves[0]}"
    if incident.scope == "host":
        return ""
    if incident.scope.startswith("tier-"):
        return f"{'leaf' if incident.scope == 'tier-0' else incident.scope} switch {incident.name}"
    return f"{incident.scope.replace('_', '-')} {incident.name}"


def _outlier(alike: list[Outlier]) -> Item:
    first = alike[0]
    devices = list(dict.fromkeys(device for outlier in alike for device in outlier.devices))
    details = [("Devices", _listed(devices))] if devices else []
    return Item(
        "outlier",
        first.what,
        f"{first.value}, against {first.usual} on {counted(first.peers, 'host')}",
        list(dict.fromkeys(outlier.host for outlier in alike)),
        details=[*details, ("Among", first.group)],
    )


def _last_seen(hosts: Iterable[HostView], report: FleetReport) -> str:
    """Health is as old as the verdicts, however new the facts are."""
    times = [time for host in hosts if (time := host.checked or host.seen)]
    if not times:
        return "never seen"
    ages = dict.fromkeys(age(time, report.generated) for time in (max(times), min(times)))
    return f"recorded {' to '.join(ages)} ago"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
