"""A node's latest faults, across boots. It tells the control node what came and went between two visits."""

from __future__ import annotations

import os
import time
from collections import Counter
from datetime import datetime
from typing import Any, NamedTuple

from ..base.parsing import attempt
from ..model.verdict import Action, Entity, Report, Verdict
from .fault_course import is_elsewhere, is_over, with_devices
from .state import NodeState

JOURNAL_FILE = "faults.json"
MOST_ENDED = 100
_LONGEST_MESSAGE = 300
_MOST_DEVICES = 64


class JournalEntry(NamedTuple):
    id: str  # lets the control node take it once, whatever the clocks do
    check: str
    start: float
    end: float | None
    message: str  # its first
    action: Action
    devices: tuple[Entity, ...]
    was_enforced: bool  # at any time


class Journal(NamedTuple):
    faults: tuple[JournalEntry, ...]  # the oldest first
    totals: dict[str, int]  # each check's enforced faults, with those that no longer fit
    root: str = "/"  # of the machine that it is about


def read_journal(state: NodeState) -> Journal:
    data = state.read(JOURNAL_FILE) or {"faults": [], "totals": {}, "root": "/"}
    entries = (
        JournalEntry(**each)._replace(devices=tuple(Entity(**device) for device in each["devices"]))
        for each in data["faults"]
    )
    return Journal(tuple(entries), data["totals"], data["root"])


def plain_entries(journal: Journal) -> list[dict[str, Any]]:
    return [{**each._asdict(), "devices": [device._asdict() for device in each.devices]} for each in journal.faults]


def journal_for_ansible(state_dir: str | None, root: str) -> dict[str, object]:
    """The part of ``health_info``'s result. The time lets the control node correct for this node's clock."""
    journal = read_journal(NodeState(state_dir, read_only=True))
    if not journal.faults or journal.root != os.path.realpath(root):  # a capture has not had this node's faults
        return {}
    return {"journal": {"time": time.time(), "faults": plain_entries(journal)}}


def keep_journal(state: NodeState, report: Report, root: str = "/") -> None:
    """The caller holds the round's lock. Only a change is written, so a node that was never faulty has no file."""
    before = read_journal(state)
    after = _after(before, report)._replace(root=os.path.realpath(root))
    if after.faults and after != before:
        state.write(JOURNAL_FILE, {**after._asdict(), "faults": plain_entries(after)})


def _after(journal: Journal, report: Report) -> Journal:
    faults = [
        each if each.end is not None else _followed(each, report.checks.get(each.check), report.time)
        for each in journal.faults
    ]
    standing, listed = {each.check for each in faults if each.end is None}, {each.check for each in faults}
    for check, verdict in report.checks.items():
        if verdict.status == "fault" and check not in standing:
            # A check's first fault may be older than the journal.
            since = None if check in listed else attempt(datetime.fromisoformat, verdict.since)
            start = since.timestamp() if since and since.timestamp() < int(report.time) else report.time
            message, devices = verdict.message[:_LONGEST_MESSAGE], verdict.entities[:_MOST_DEVICES]
            faults.append(
                JournalEntry(
                    os.urandom(8).hex(), check, start, None, message, verdict.action, devices, verdict.is_enforced_fault
                )
            )
    counted = {each.id for each in journal.faults if each.was_enforced}
    added = Counter(each.check for each in faults if each.was_enforced and each.id not in counted)
    return Journal(_bounded(faults), dict(Counter(journal.totals) + added))


def _followed(entry: JournalEntry, verdict: Verdict | None, now: float) -> JournalEntry:
    if verdict and verdict.status == "fault" and not is_elsewhere(entry.devices, verdict.entities):
        devices = with_devices(entry.devices, verdict.entities)[:_MOST_DEVICES]
        return entry._replace(devices=devices, was_enforced=entry.was_enforced or verdict.is_enforced_fault)
    has_ended = is_over(verdict) or (verdict is not None and verdict.status == "fault")
    return entry._replace(end=max(now, entry.start)) if has_ended else entry


def _bounded(faults: list[JournalEntry]) -> tuple[JournalEntry, ...]:
    """A check that flaps pushes out its own past, and not that of the others."""
    while len(ended := [each for each in faults if each.end is not None]) > MOST_ENDED:
        commonest = Counter(each.check for each in ended).most_common(1)[0][0]
        faults.remove(next(each for each in ended if each.check == commonest))
    return tuple(faults)
