"""A site's command as a check: its exit status is the verdict, and its first line the message."""

from __future__ import annotations

from functools import partial
from typing import Any, Iterator

from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, fault, if_passing, passed, unknown, warning
from ..expect import Expect
from ..registry import CHECKS
from .declaration import PROTOCOLS, SiteCheck, SiteChecks


def every_check(site: SiteChecks) -> dict[str, Check[Any]]:
    """Ours, and then the site's."""
    return {**CHECKS, **{name: _as_check(name, declared) for name, declared in site.items()}}


def healthy_message(name: str) -> str:
    return CHECKS[name].healthy if name in CHECKS else f"The site's check {name} passes"


def _as_check(name: str, declared: SiteCheck) -> Check[NoLimits]:
    return Check(
        name,
        healthy_message(name),
        partial(_judge, name, declared),
        NoLimits(),
        needs=(),
        criteria=lambda _expect: (declared.command, declared.protocol),
    )


def _judge(name: str, declared: SiteCheck, reading: Reading, _expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    answer, program = reading.site[name], declared.command[0]
    if answer.exit_code is None:
        yield unknown(f"{program} {answer.problem}")
        return
    statuses, otherwise = PROTOCOLS[declared.protocol]
    status = statuses[answer.exit_code] if answer.exit_code < len(statuses) else otherwise
    # A plugin's performance data follow the bar.
    said = answer.first_line.partition("|")[0].strip() if declared.protocol == "nagios" else answer.first_line
    if status == "pass":
        yield from (passed(), if_passing(said or healthy_message(name)))
        return
    message = said or f"{program} exited with status {answer.exit_code}"
    yield fault(message, "inspect") if status == "fault" else warning(message) if status == "warn" else unknown(message)
