"""What becomes of a file that another job has changed since this one fetched it."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from .joined_faults import joined_faults

NEWEST = "newest"  # the one written later stays, and a change outlives a removal
HISTORY = "history"  # the entries of both stay
FAULTS = "faults"  # likewise, and a fault that both saw is one
PLAN = "plan"  # the other job's stays, and so does every other file with this rule
IN_FORCE = "in force"  # this job's stays, since it describes what is installed


class Update(NamedTuple):
    base: str | None  # the checksum of what the job fetched. None stands for no file
    checksum: str | None
    written: float
    rule: str


class Version(NamedTuple):
    content: bytes | None
    written: float


def settle(rule: str, ours: Version, theirs: Version) -> Version:
    if rule == IN_FORCE or theirs.content is None:
        return ours
    if ours.content is None:
        return theirs
    newer = ours if ours.written >= theirs.written else theirs
    if rule not in (HISTORY, FAULTS):
        return newer
    key, join = ("changes", _joined) if rule == HISTORY else ("faults", joined_faults)
    try:
        entries = join(json.loads(ours.content)[key], json.loads(theirs.content)[key])
        data = {**json.loads(newer.content or ""), key: entries}
        return Version((json.dumps(data, indent=1) + "\n").encode(), newer.written)
    except (ValueError, TypeError, KeyError):  # theirs was damaged meanwhile
        return ours


def _joined(ours: list[dict[str, Any]], theirs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Two jobs that saw one change have each dated it, and it is kept once."""
    their_news = [_undated(entry) for entry in theirs if entry not in ours]
    added = [entry for entry in ours if entry not in theirs and _undated(entry) not in their_news]
    return sorted([*theirs, *added], key=lambda entry: entry["time"])


def _undated(entry: dict[str, Any]) -> dict[str, Any]:
    return {**entry, "time": None}
