"""A node without the checks installed keeps nothing, so the control node carries what its log said between rounds."""

from __future__ import annotations

import base64
import json
import zlib
from typing import Callable

from ..checks.registry import CHECKS
from ..model.readings.clock import Memory
from ..model.verdict import Report
from .history import History

_MOST_BYTES = 4 * 2**20


class CarriedHistory:
    """It travels packed: zlib's checksum shows damage, and Ansible copies a module's arguments into the node's log."""

    def __init__(self, given: str | None = None) -> None:
        self._given = given
        self.packed: str | None = None  # what the next round is to be given

    def recall(self, boot: list[str | None], warn: Callable[[str], None]) -> Memory:
        if not self._given:
            return {}
        try:
            unpacker = zlib.decompressobj()
            data = json.loads(unpacker.decompress(base64.b64decode(self._given), _MOST_BYTES))
            if unpacker.eof:
                return dict(data["memory"]) if data["boot"] == boot else {}
        except (zlib.error, ValueError, LookupError, TypeError, RecursionError):
            pass
        warn("the history of its last round is damaged, and is not used")
        return {}

    def keep(self, history: History, report: Report) -> None:
        """Only while the log may be the cause of trouble. Counters stay behind, since playbooks run too seldom."""
        statuses = {report.checks[name].status for name, check in CHECKS.items() if "kernel" in check.needs}
        if report.node.boot_id and statuses - {"pass", "skipped"} and history.memory.get("kernel", {}).get("events"):
            memory = {name: each for name, each in history.memory.items() if name != "counters"}
            packed = zlib.compress(json.dumps({"boot": history.boot, "memory": memory}).encode())
            self.packed = base64.b64encode(packed).decode()
