"""``changes.json``: a host's dated hardware changes."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.model.facts.node import NodeFacts
from ..inputs.decode import decode
from ..inputs.times import now, stamp
from ..model.components import Component, Event, Sighting, compare, sighting_of
from .folder import State, host_file
from .leaps import Leap, doubted_leap

CHANGES_FILE = "changes.json"


class Entry(NamedTuple):
    time: datetime
    event: Event
    before: Component | None = None
    after: Component | None = None


class HardwareHistory(NamedTuple):
    changes: tuple[Entry, ...] = ()
    known: Sighting | None = None  # includes what the latest facts could not tell
    leap: Leap | None = None


def record_changes(
    state: State,
    host: str,
    before: NodeFacts | None,
    after: NodeFacts,
    keep_days: int,
    last_run: datetime | None = None,
) -> None:
    """Call it before the facts are stored. ``last_run`` is the date of ``before``.

    The file holds the hardware as last known beside the changes, so a run that dies between the two writes neither
    loses a change nor repeats it. A host whose facts say all that there is to say has no file.
    """
    name = host_file(host, CHANGES_FILE)
    history = state.load_or_set_aside(name, read_history) or HardwareHistory()
    seen = sighting_of(after)
    last_seen = sighting_of(before) if before else seen
    differences, known = compare(history.known or last_seen, seen)
    time = now()
    leap = doubted_leap(history.leap, last_run or time, time)
    trusted = leap.start if leap else time
    entries = [entry for entry in _redated(history, time) if trusted - entry.time <= timedelta(days=keep_days)]
    entries += (Entry(time, *difference) for difference in differences)
    if entries or known != seen or (history.known and last_seen != seen):
        plain = {"components": [_plain(each) for each in known.components], "unknown": known.unknown}
        data: dict[str, object] = {"host": host, "changes": [_plain_entry(entry) for entry in entries], "known": plain}
        if leap:
            data["leap"] = {"start": stamp(leap.start), "end": stamp(leap.end)}
        state.write(name, data, counts=bool(differences))
    else:
        state.write_text(name, None, counts=False)


def _redated(history: HardwareHistory, time: datetime) -> Sequence[Entry]:
    """A clock that is back from its leap was wrong. What it dated happened by now at the latest."""
    leap = history.leap
    if not (leap and leap.start <= time < leap.end):
        return history.changes
    return [entry._replace(time=min(entry.time, time)) for entry in history.changes]


def forget_hardware(state: State, host: str) -> None:
    """For a host whose record was of another's machine. The next sighting is compared with nothing."""
    name = host_file(host, CHANGES_FILE)
    if history := state.load_or_set_aside(name, read_history):
        state.write(name, {"host": host, "changes": [_plain_entry(entry) for entry in history.changes]}, counts=False)


def read_history(data: dict[str, Any]) -> HardwareHistory:
    history = decode(HardwareHistory, data, "history")
    for index, entry in enumerate(history.changes):
        if (entry.before is None, entry.after is None) != (entry.event == "added", entry.event == "lost"):
            raise RackwiseError(f"history.changes[{index}] lacks a component")
    return history


def _plain_entry(entry: Entry) -> dict[str, object]:
    sides = {side: _plain(each) for side, each in (("before", entry.before), ("after", entry.after)) if each}
    return {"time": stamp(entry.time), "event": entry.event, **sides}


def _plain(component: Component) -> dict[str, str]:
    return {key: value for key, value in component._asdict().items() if value is not None}


def load_changes(state: State, host: str) -> Sequence[Entry]:
    history = state.load_or_warn(host_file(host, CHANGES_FILE), read_history, "its changes are left out")
    return _identified(history) if history else ()


def _identified(history: HardwareHistory) -> list[Entry]:
    """A part that came while its tool was down has told its serial since.

    The stored entries stay as they are, since overlapping jobs join them by their content.
    """
    in_slot = {each.label: each for each in history.known.components} if history.known else {}
    entries = []
    for time, event, before, after in reversed(history.changes):
        came = after and after.identified_by(in_slot.pop(after.label, None))
        went = before and before.identified_by(came if event == "changed" else None)
        if went:
            in_slot[went.label] = went
        entries.append(Entry(time, event, went, came))
    return entries[::-1]
