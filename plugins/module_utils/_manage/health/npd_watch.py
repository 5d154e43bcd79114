"""Watches a Node Problem Detector that has just been started, until it is plain whether it works."""

from __future__ import annotations

import os
import time
from typing import Collection
from urllib.parse import urlsplit

from ..._node.base.errors import RackwiseError
from ..install import systemd
from .npd_log import NpdProgress, last_words, read_progress

_SETTLING_SECONDS = 2
_PATIENCE_SECONDS = 12  # NPD tries again after 10
_SLACK_SECONDS = 45  # beyond a monitor's timeout: NPD first gives a silent API server 30
_FIRST_LINES, _RECENT_LINES = 10_000, 300


class StartedNpd:
    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._process = systemd.unit_property(unit, "MainPID")
        self._invocation = systemd.unit_property(unit, "InvocationID")  # which leaves out what an earlier NPD logged

    def refusal(self) -> str | None:
        """Why its last report failed. It then repeats the failure, so that is among the last lines."""
        return read_progress(systemd.log_lines(self._invocation, _RECENT_LINES), ()).refusal

    def settle(self) -> None:
        """systemd counts NPD as started before it has read its flags and files, any of which can end it."""
        self._stay_up(_SETTLING_SECONDS)

    def await_conditions(self, monitors: Collection[str], monitor_timeout: int) -> str | None:
        """Gives the API server that took them, or None if the log has no refusal and can't show a success."""
        began, refused_at = time.monotonic(), None
        while True:
            log, now = systemd.log_lines(self._invocation, _FIRST_LINES), time.monotonic()
            found = read_progress(log, monitors)
            is_mute = not log or not (found.refusal or found.unheard or found.shows_requests)
            if found.server or (is_mute and now >= began + _PATIENCE_SECONDS):
                return found.server
            refused_at = (now if refused_at is None else refused_at) if found.refusal else None
            is_refused = refused_at is not None and now >= refused_at + _PATIENCE_SECONDS
            if is_refused or now >= began + monitor_timeout + _SLACK_SECONDS:
                raise RackwiseError(
                    f"{self._unit} has not set the Node's conditions, so any that the Node has are stale. "
                    f"{_cause(found)}. NPD stays installed, and keeps trying"
                )
            self._stay_up(1)

    def _stay_up(self, seconds: float) -> None:
        time.sleep(seconds)
        if not (systemd.is_active(self._unit) and systemd.unit_property(self._unit, "MainPID") == self._process):
            words = last_words(systemd.log_lines(self._invocation, _FIRST_LINES))
            cause = f"NPD says: {words}" if words else "journalctl has the unit's log"
            raise RackwiseError(f"{self._unit} does not stay up with our monitors; {cause}")


def is_same_server(first: str, second: str) -> bool:
    return _origin(first) == _origin(second)


def _origin(server: str) -> str:
    address = urlsplit(server.lower())
    return address.netloc[: -len(":443")] if address.netloc.endswith(":443") else address.netloc


def _cause(found: NpdProgress) -> str:
    if found.refusal:
        return f"NPD says: {found.refusal}"
    if found.unheard:
        return f"Its log in the journal shows no result of {os.path.basename(min(found.unheard))}"
    return "Its log in the journal shows no answer from the API server"
