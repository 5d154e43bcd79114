"""``alerts.json``: the alerts that are open, and those whose end Alertmanager has yet to hear."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from ..inputs.decode import decode
from ..inputs.times import stamp
from .folder import State

ALERTS_FILE = "alerts.json"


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


class _StoredAlerts(NamedTuple):
    alerts: tuple[Alert, ...]


def load_alerts(state: State) -> tuple[Alert, ...]:
    return state.load_or_set_aside(ALERTS_FILE, lambda data: decode(_StoredAlerts, data, "alerts").alerts) or ()


def store_alerts(state: State, alerts: Iterable[Alert]) -> None:
    plain = [{**alert._asdict(), "starts": stamp(alert.starts), "ends": stamp(alert.ends)} for alert in alerts]
    state.write(ALERTS_FILE, {"alerts": plain}, counts=False)
