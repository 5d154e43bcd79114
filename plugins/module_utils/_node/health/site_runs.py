"""Runs the site's commands side by side, while the probes read the node."""

from __future__ import annotations

import threading
import time

from ..checks.site.declaration import SiteCheck
from ..machine.host import Host
from ..machine.site_commands import SECONDS_TO_DIE
from ..model.readings.site import SiteAnswer
from ..probes.health.site import probe_site_check
from .reader import SIGNAL_SECONDS


class SiteRun:
    """Its thread can be left behind, since even looking at a program hangs if its file system does."""

    def __init__(self, host: Host, name: str, check: SiteCheck, tool_timeout: float, declared_in: str | None) -> None:
        timeout = check.timeout or tool_timeout
        self._deadline = time.monotonic() + timeout + 2 * SECONDS_TO_DIE
        self._answer = SiteAnswer(problem=f"is unresponsive (it could not be started or ended within {timeout:g} s)")

        def run() -> None:
            try:
                self._answer = probe_site_check(host, name, check.command, timeout, declared_in)
            except Exception as error:  # a bug of ours must not cost the other checks their verdicts
                self._answer = SiteAnswer(problem=f"gave no answer: rackwise failed: {error!r}")

        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()

    def answer(self) -> SiteAnswer:
        while self._thread.is_alive() and time.monotonic() < self._deadline:
            self._thread.join(SIGNAL_SECONDS)
        return self._answer
