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

CHANGES_FILE = "changes.json"


class Entry(NamedTuple):
    time: datetime
    event: Event
    before: Component | None = None
    after: Component | None = None


class HardwareHistory(NamedTuple):
    changes: tuple[Entry, ...] = ()
    known: Sighting | None = None  # includes what the latest facts could not tell


def record_changes(state: State, host: str, before: NodeFacts | None, after: NodeFacts, keep_days: int) -> None:
    """Call it before the facts are stored.

    The file holds the hardware as last known beside the changes, so a run that dies between the two writes neither
    loses a change nor repeats it. A host whose facts say all that there is to say has no file.
    """
    name = host_file(host, CHANGES_FILE)
    history = state.load_or_set_aside(name, read_history) or HardwareHistory()
    seen = sighting_of(after)
    last_seen = sighting_of(before) if before else seen
    differences, known = compare(history.known or last_seen, seen)
    time = now()
    entries = [entry for entry in history.changes if time - entry.time <= timedelta(days=keep_days)]
    entries += (Entry(time, *difference) for difference in differences)
    if entries or known != seen or (history.known and last_seen != seen):
        plain = {"components": [_plain(each) for each in known.components], "unknown": known.unknown}
        data = {"host": host, "changes": [_plain_entry(entry) for entry in entries], "known": plain}
        state.write(name, data, counts=bool(differences))
    else:
        state.write_text(name, None, counts=False)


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
    return history.changes if history else ()
