"""The labeler: refreshes that rewrite one features.d file, and the loop around them."""

from __future__ import annotations

import os
import time
from typing import NoReturn

from ..base.atomic import read_text, replace_file
from ..base.errors import RackwiseError
from ..labels.registry import node_labels
from ..labels.uncertain import uncertain_prefixes
from ..machine.host import Host
from ..machine.processes import end_tools_on_signals
from .expiring import Dated, expiring_text, held_labels
from .files import MODE
from .log import Log, Message
from .settings import LabelerSettings
from .watcher import Watcher

MOST_FAILURES = 5


class Labeler:
    def __init__(self, settings: LabelerSettings) -> None:
        Host(settings.root, settings.timeout)  # refuses a bad root or timeout before any refresh
        if os.path.exists(settings.path) and not os.path.isfile(settings.path):
            raise RackwiseError(f"cannot write {settings.path}: it is not a regular file")
        self.settings = settings
        self._watcher = Watcher(settings)

    def publish(self, now: float, clock: float) -> list[Message]:
        """One refresh, at the time ``now``. ``clock`` is monotonic."""
        settings = self.settings
        facts, warnings = self._watcher.look(clock)
        expiry = int(now) + settings.lifetime
        fresh = {
            key: Dated(value, expiry if settings.expires else None)
            for key, value in node_labels(facts, settings.labels).items()
        }
        # Without the bus no device is known to be gone, so what differs now is the poorer reading.
        is_blind = facts.topology is not None and facts.topology.pci_functions is None
        held = held_labels(read_text(settings.path) or "", now, uncertain_prefixes(facts, settings.labels), expiry)
        kept = {
            key: old for key, old in held.items() if key not in fresh or (is_blind and fresh[key].value != old.value)
        }
        labels = {**{key: label for key, label in fresh.items() if key not in kept}, **kept}
        replace_file(settings.path, expiring_text(labels, settings.expires).encode(), MODE)
        if kept:
            warnings.append(f"a probe failed, so these labels stay only until they expire: {', '.join(kept)}")
        written = Message("info", f"wrote {len(labels)} labels to {settings.path}")
        return [*(Message("warning", warning) for warning in warnings), written]


def serve(labeler: Labeler, log: Log, oneshot: bool) -> int:
    """Gives the exit status. The file stays, so that a restart leaves no gap."""

    def stop(number: int) -> NoReturn:
        # Unwinding removes a half-written file.
        raise SystemExit(128 + number if oneshot else 0)

    end_tools_on_signals(then=stop)
    failures = 0
    while True:
        try:
            log.report(labeler.publish(time.time(), time.monotonic()))
            failures = 0
        except RackwiseError as error:
            log.report([Message("error", str(error))])
            failures += 1
        # A sandbox sees a folder that was made anew only after a restart.
        if oneshot or failures == MOST_FAILURES:
            return 1 if failures else 0
        time.sleep(labeler.settings.interval)
