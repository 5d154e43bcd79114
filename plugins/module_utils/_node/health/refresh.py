"""Takes the lock for a round. Most who wait find the round made, so only the one who makes it imports the checks."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Iterable, Mapping

from ..base.parsing import attempt
from ..base.timeouts import DEFAULT_TIMEOUT, MAX_TIMEOUT, longest_round
from ..model.verdict import Report, Verdict
from .cache import CheckRequest, fresh_report, is_superseded, last_report
from .state import BusyError, NodeState

if TYPE_CHECKING:
    from .carrying import CarriedHistory


def refresh(request: CheckRequest, *, read_only: bool = False, carried: CarriedHistory | None = None) -> Report:
    """A read-only round uses the history, and writes nothing. Without a state folder nothing is published."""
    asked, read_only = time.time(), read_only or is_superseded(request)
    state = NodeState(request.state_dir, read_only=read_only)
    try:
        with state.lock(longest_round(_tool_timeout(request.config))):
            if made := _made_meanwhile(request, asked):
                return made
            from .keeping import make_and_keep

            return make_and_keep(request, state, read_only, carried)
    except BusyError as error:
        last = last_report(request)
        if last is None:
            raise
        return last._replace(checks={name: _outdated(verdict, str(error)) for name, verdict in last.checks.items()})


def round_timeout(tool_timeout: float, site_timeouts: Iterable[float | None]) -> float:
    """A round has room for two tools in a row, and the site's commands run beside them."""
    return max([tool_timeout, *(seconds / 2 for seconds in site_timeouts if seconds)])


def _tool_timeout(config: object) -> float:
    site = config.get("site_checks") if isinstance(config, Mapping) else None
    site_timeouts = map(_timeout_in, site.values()) if isinstance(site, Mapping) else ()
    return round_timeout(_timeout_in(config) or DEFAULT_TIMEOUT, site_timeouts)


def _timeout_in(settings: object) -> float | None:
    """The round refuses a bad one."""
    seconds = attempt(float, str(settings.get("timeout"))) if isinstance(settings, Mapping) else None
    return seconds if seconds and seconds <= MAX_TIMEOUT else None


def _made_meanwhile(request: CheckRequest, asked: float) -> Report | None:
    """NPD starts all its rules at once, and the first one's round serves the rest however long it took."""
    last = last_report(request) if request.max_age != 0 else None
    return last if last and asked <= last.time + last.duration <= time.time() else fresh_report(request)


def _outdated(verdict: Verdict, reason: str) -> Verdict:
    from .known_faults import held_fault

    unread = verdict if verdict.status == "skipped" else Verdict("unknown", reason, mode=verdict.mode)
    return held_fault(verdict, unread.status) or unread
