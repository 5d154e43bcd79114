"""The acceptance sheet as a page, as JSON, as CSV and as a few lines."""

from __future__ import annotations

from collections.abc import Iterator
from typing import get_args

from ....module_utils._node.base.ordering import grouped
from ..inputs.hostlist import abridge, counted
from ..inputs.times import stamp
from ..report.csv_text import Row, csv_text
from ..report.html import render
from ..report.summary import shortened
from .objection import Objection
from .rounds.pass_mark import with_unit
from .sheet import HostStatus, Sheet

_COLUMNS = ("host", "status", "serial", "hardware", "rack", "finding", "subject", "part", "part_serial", "message")
_TITLES = {"fail": "To be mended", "incomplete": "Not measured", "note": "Notes"}


def sheet_page(sheet: Sheet) -> str:
    by_test = grouped(sheet.measures, lambda each: (each.host, each.test))
    by_gravity = grouped(sheet.entries, lambda each: each.gravity)
    figures: dict[str, list[str]] = {host: [] for host in sheet.hosts}
    for (host, test), measures in by_test.items():
        least, most = (with_unit(pick(each.figure for each in measures), measures[0].unit) for pick in (min, max))
        figures[host].append(f"{test} {least}" if least == most else f"{test} {least.partition(' ')[0]} to {most}")
    return render(
        "acceptance.html",
        ("theme", "acceptance"),
        sheet=sheet,
        tally={status: sheet.having(status) for status in get_args(HostStatus)},
        sections=[(each, _TITLES[each], entries) for each, entries in by_gravity.items()],
        figures=figures,
    )


def plain_sheet(sheet: Sheet) -> dict[str, object]:
    measures = grouped(sheet.measures, lambda each: each.host)
    hosts = {
        name: {
            **_host(sheet, name),
            "findings": [_finding(each) for each in sheet.against[name]],
            "figures": [dict(zip(each._fields[1:], each[1:], strict=True)) for each in measures.get(name, ())],
        }
        for name in sheet.hosts
    }
    return {"generated": stamp(sheet.generated), "hosts": hosts, "remarks": sheet.remarks}


def sheet_csv(sheet: Sheet) -> str:
    """A row for each finding on each host, and one for a host that has none."""
    rows = (
        {"host": name, **_host(sheet, name), **finding}
        for name in sheet.hosts
        for finding in [*map(_finding, sheet.against[name])] or [{}]
    )
    return csv_text(_COLUMNS, rows)


def sheet_summary(sheet: Sheet) -> Iterator[str]:
    for gravity in ("fail", "incomplete"):
        entries = (each for each in sheet.entries if each.gravity == gravity)
        if lines := [f"{each.subject} on {abridge(each.hosts)}: {text}" for each in entries for text in each.parts]:
            yield f"{_TITLES[gravity]}:"
            yield from (f"  {line}" for line in shortened(lines, "findings"))
    for status in get_args(HostStatus):
        if hosts := sheet.having(status):
            yield f"{status}: {counted(len(hosts), 'host')}: {abridge(hosts)}"


def _host(sheet: Sheet, name: str) -> Row:
    host = sheet.hosts[name]
    return {"status": sheet.status(name), "serial": host.serial, "hardware": host.hardware, "rack": host.rack}


def _finding(each: Objection) -> Row:
    return {
        "finding": each.gravity,
        "subject": each.subject,
        "part": each.part,
        "part_serial": each.serial,
        "message": each.message,
    }
