"""``alerts/``: the alerts that are open, and those whose end Alertmanager has yet to hear.

Each has a file of its own, so that jobs that overlap on a state host keep each other's.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from ..inputs.decode import decode
from ..inputs.times import stamp
from .folder import State

FOLDER = "alerts"


class Alert(NamedTuple):
    check: str
    hosts: tuple[str, ...]  # that still have the fault, or may have
    blamed: tuple[str, ...]  # the components that its incidents now name
    labels: dict[str, str]  # Alertmanager knows it by these, so they never change
    annotations: dict[str, str]
    starts: datetime
    ends: datetime  # while it is open, when it lapses unless a run renews it
    is_open: bool = True
    told: Literal["nothing", "start", "end"] = "nothing"  # what an Alertmanager has accepted


def load_alerts(state: State) -> list[Alert]:
    """The earliest first."""
    loaded = (
        state.load_or_set_aside(file, lambda data: decode(Alert, data.get("alert"), "alert")) for file in _files(state)
    )
    return sorted(filter(None, loaded), key=lambda alert: (alert.starts, alert.hosts))


def store_alerts(state: State, alerts: Iterable[Alert]) -> None:
    kept = {_file_of(alert): alert for alert in alerts}
    for file, alert in kept.items():
        plain = {**alert._asdict(), "starts": stamp(alert.starts), "ends": stamp(alert.ends)}
        state.write(file, {"alert": plain}, counts=False)
    for file in set(_files(state)) - kept.keys():
        state.write_text(file, None, counts=False)
    state.remove_if_empty(FOLDER)


def _files(state: State) -> list[str]:
    return [f"{FOLDER}/{name}" for name in state.names_in(FOLDER) if name.endswith(".json")]


def _file_of(alert: Alert) -> str:
    return f"{FOLDER}/{hashlib.sha256(json.dumps(alert.labels, sort_keys=True).encode()).hexdigest()[:20]}.json"
