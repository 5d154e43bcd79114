"""``silent.json``: since when a host has given no answer. Its records stay as they were."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from ..inputs.times import as_time, is_ahead, now, stamp
from .folder import State, host_file

SILENT_FILE = "silent.json"


def store_contact(state: State, host: str, *, answered: bool) -> None:
    name = host_file(host, SILENT_FILE)
    since = state.load_or_set_aside(name, _since)
    if answered:
        state.write_text(name, None, counts=False)
    elif since is None or is_ahead(since):
        state.write(name, {"since": stamp(now())}, counts=False)


def silent_since(state: State, host: str) -> datetime | None:
    return state.load(host_file(host, SILENT_FILE), _since)


def _since(data: dict[str, Any]) -> datetime:
    return as_time(data.get("since"), "since")
