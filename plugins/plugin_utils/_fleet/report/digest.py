"""The report in a few lines, for the end of a run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import get_args

from ..health.sick_list import by_check
from ..inputs.hostlist import abridge, counted
from .model import FleetReport, Health, HostView, Problem
from .summary import Sections, orphan_lines, shortened


def report_summary(report: FleetReport, page: str) -> Sections:
    outliers = (f"{each.host}: {each.what} is {each.value}, not {each.usual}" for each in report.outliers)
    return {
        "Health": [*_health(report.hosts)],
        "Problems": shortened(map(_problem, report.problems), "problems"),
        "Outliers": shortened(outliers, "outliers"),
        "Orphans": orphan_lines(report.orphans),
        "Notes": shortened(report.notes, "notes"),
        "Report": [page],
    }


def _health(hosts: Sequence[HostView]) -> Iterator[str]:
    """Each count is followed up by name. Faults are, under their problems."""
    having = {health: [host for host in hosts if host.health == health] for health in get_args(Health)}
    yield ", ".join(f"{len(found)} {health}" for health, found in having.items() if found)
    for health, found in having.items():
        if health in ("unknown", "warn"):
            checks = {
                host.name: [name for name, each in host.checks.items() if each.status == health] for host in found
            }
            yield from shortened(by_check(health, checks), "checks")
        elif found and health not in ("fault", "healthy"):
            yield f"{health}: {abridge([host.name for host in found])}"


def _problem(problem: Problem) -> str:
    incident = problem.incident
    if incident.scope == "host":
        return f"{incident.check} on {incident.name}: {problem.message}"
    cause = f"{incident.scope} {incident.name}" + (
        f", cabled to {abridge(problem.leaves, 3)}" if problem.leaves else ""
    )
    return f"{incident.check} on {counted(len(incident.hosts), 'host')} of {cause}: {abridge(incident.hosts)}"
