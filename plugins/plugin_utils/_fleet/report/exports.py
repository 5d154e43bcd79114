"""The report for programs and spreadsheets."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from typing import Any

from ..inputs.times import stamp, stamp_if_known
from ..model.placement import plain_placement
from .csv_text import Row, csv_text
from .insight.versions import ClassVersions
from .model import FleetReport, HostView, Problem
from .page_items import hostlist_of

_COLUMNS = {
    "hosts": "host health faults warnings unknown seen checked silent_since hardware serial provider_id "
    "rack domain sub_domain fabric",
    "incidents": "check scope name hosts exposed message action enforced since leaves short_domains",
    "outliers": "host what devices value usual peers group",
    "changes": "time host event part serial detail",
    "versions": "group what part version count hostlist",
}


def plain_report(report: FleetReport) -> dict[str, Any]:
    return {
        "generated": stamp(report.generated),
        "changes_since": stamp(report.changes_since),
        "narrowed_to": report.narrowed_to,
        "incidents": [_problem(problem) for problem in report.problems],
        "outliers": [outlier._asdict() for outlier in report.outliers],
        "changes": [{**change._asdict(), "time": stamp(change.time)} for change in report.changes],
        "versions": [row for each in report.versions for row in _versions(each)],
        "orphans": report.orphans,
        "notes": report.notes,
        "hosts": [_host(host) for host in report.hosts],
    }


def sheets(plain: Mapping[str, Any]) -> dict[str, str]:
    """The text of each CSV file, by its subject."""
    return {subject: csv_text(columns.split(), plain[subject]) for subject, columns in _COLUMNS.items()}


def _problem(problem: Problem) -> Row:
    return {
        **problem.incident._asdict(),
        "message": problem.message,
        "action": problem.action,
        "enforced": problem.is_enforced,
        "since": stamp_if_known(problem.since),
        "leaves": problem.leaves,
        "short_domains": {name: f"{left} of {size}" for name, left, size in problem.domains},
    }


def _versions(group: ClassVersions) -> Iterator[Row]:
    folded = functools.cache(hostlist_of)  # most rows have the whole class
    for software in group.software:
        for version, hosts in software.versions:
            yield {
                "group": group.name,
                "what": software.what,
                "part": software.part,
                "version": version,
                "count": len(hosts),
                "hostlist": folded(hosts),
                "hosts": hosts,
            }


def _host(host: HostView) -> Row:
    def messages(status: str) -> dict[str, str]:
        return {name: verdict.message for name, verdict in host.checks.items() if verdict.status == status}

    return {
        "host": host.name,
        "health": host.health,
        "faults": messages("fault"),
        "warnings": messages("warn"),
        "unknown": messages("unknown"),
        "seen": stamp_if_known(host.seen),
        "checked": stamp_if_known(host.checked),
        "silent_since": stamp_if_known(host.silent_since),
        "hardware": host.hardware.description if host.hardware else None,
        "serial": host.hardware.serial if host.hardware else None,
        "provider_id": host.provider_id,
        **plain_placement(host.placement),
    }
