"""A report, for people."""

from __future__ import annotations

import time

from ..base.table import table
from ..model.verdict import WORST_FIRST, Report, Verdict


def check_table(report: Report) -> str:
    ordered = sorted(report.checks.items(), key=lambda item: WORST_FIRST.index(item[1].status))
    rows = [(name, _status(each), "" if each.action == "none" else each.action, each.message) for name, each in ordered]
    text = table([("CHECK", "STATUS", "ACTION", "DETAIL"), *rows])
    if report.labels and any(verdict.status == "fault" for verdict in report.checks.values()):
        text += "\n" + table([("LABEL", "VALUE"), *report.labels.items()])
    return f"{text}\nChecked {max(0, time.time() - report.time):.0f} s ago.\n"


def _status(verdict: Verdict) -> str:
    return "fault (report-only)" if verdict.status == "fault" and not verdict.is_enforced_fault else verdict.status
