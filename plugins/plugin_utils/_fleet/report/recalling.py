"""Reads the fleet's fault histories into a report's news, repeats and timelines."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime

from ..inputs.times import stamp
from ..model.faults import Fault
from ..state.faults import load_faults
from ..state.folder import State
from ..state.news import Told, baseline
from .host_view import UNREACHABLE, HostView
from .insight.hindsight import Hindsight
from .insight.news import find_news
from .insight.repeats import Evidence, find_repeats, timeline


def recall_past(state: State, hosts: Sequence[HostView], generated: datetime, *, is_whole_fleet: bool) -> Hindsight:
    """``hosts`` are all of the fleet's, even for a narrowed report, which leaves the news where they are."""
    histories = {
        host.name: faults for host in hosts if (faults := load_faults(state, host.name, host.checks, host.checked))
    }
    known = {host.name: _told(host, histories.get(host.name, ())) for host in hosts}
    earlier = baseline(state, known, generated, moves=is_whole_fleet)
    troubles = {}
    for host in hosts:
        told = earlier.hosts.get(host.name, Told())
        if found := [*histories.get(host.name, ()), *_outages(host, told.silent_since)]:
            troubles[host.name] = found
    evidence = Evidence(histories)
    return Hindsight(
        find_news(troubles, earlier),
        find_repeats(histories, evidence),
        {host: timeline(host, faults, evidence) for host, faults in histories.items()},
    )


def _told(host: HostView, faults: Sequence[Fault]) -> Told:
    standing = {each.id: each.slots for each in (*faults, *_outages(host, None)) if each.end is None}
    return Told(host.checked, host.silent_since, standing, tuple(each.id for each in faults if each.end))


def _outages(host: HostView, told_since: datetime | None) -> Iterator[Fault]:
    """A host's silence counts as a fault: the one that the baseline knew if it is over, and the present one."""
    if told_since and told_since != host.silent_since:
        yield _outage(told_since, max(filter(None, (told_since, host.seen, host.checked))))
    if host.silent_since:
        yield _outage(host.silent_since, None)


def _outage(start: datetime, end: datetime | None) -> Fault:
    return Fault(stamp(start), UNREACHABLE, start, end, "no answer", "inspect", is_enforced=True)
