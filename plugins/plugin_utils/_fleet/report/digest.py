"""The report in a few lines, for the end of a run."""

from __future__ import annotations

from collections import Counter
from typing import get_args

from ..inputs.hostlist import abridge, counted
from .model import FleetReport, Health, Problem
from .summary import in_sections, orphan_lines, shortened


def report_summary(report: FleetReport, page: str) -> list[str]:
    counts = Counter(host.health for host in report.hosts)
    outliers = (f"{each.host}: {each.what} is {each.value}, not {each.usual}" for each in report.outliers)
    return in_sections(
        {
            "Health": [", ".join(f"{counts[health]} {health}" for health in get_args(Health) if counts[health])],
            "Problems": shortened(map(_problem, report.problems), "problems"),
            "Outliers": shortened(outliers, "outliers"),
            "Orphans": orphan_lines(report.orphans),
            "Notes": shortened(report.notes, "notes"),
            "Report": [page],
        }
    )


def _problem(problem: Problem) -> str:
    incident = problem.incident
    if incident.scope == "host":
        return f"{incident.check} on {incident.name}: {problem.message}"
    cause = f"{incident.scope} {incident.name}" + (
        f", cabled to {abridge(problem.leaves, 3)}" if problem.leaves else ""
    )
    return f"{incident.check} on {counted(len(incident.hosts), 'host')} of {cause}: {abridge(incident.hosts)}"
