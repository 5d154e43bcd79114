"""One check's verdict, as a plugin of Node Problem Detector gives it."""

from __future__ import annotations

from ...base.errors import RackwiseError
from ...model.verdict import NPD_MESSAGE_BYTES, Report, Verdict
from ..cache import CheckRequest
from .registry import FAULT, HEALTHY, UNKNOWN


def answer(report: Report, _request: CheckRequest, check: str) -> tuple[str, int]:
    if check not in report.checks:
        raise RackwiseError(f"there is no check {check!r}; the checks are {', '.join(report.checks)}")
    verdict = report.checks[check]
    code = FAULT if verdict.is_enforced_fault else UNKNOWN if verdict.status == "unknown" else HEALTHY
    return as_answer(_message(verdict, report.labels)), code


def _message(verdict: Verdict, labels: dict[str, str]) -> str:
    """The action comes first, where no cut can take it. The Node itself has the labels, so they come last."""
    if verdict.status != "fault":
        return verdict.message
    message = f"[{verdict.action}] {verdict.message}"
    for label in (f" {key}={value}" for key, value in labels.items()):
        message += label if len(message + label) <= NPD_MESSAGE_BYTES else ""
    return message


def as_answer(text: str) -> str:
    """NPD cuts by bytes, and uses the text as a printf format."""
    safe = "".join(each if " " <= each <= "~" else "?" for each in text.replace("%", " percent"))
    return safe[:NPD_MESSAGE_BYTES] + "\n"
