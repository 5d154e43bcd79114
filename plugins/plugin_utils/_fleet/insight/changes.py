"""What was added, lost, moved or swapped."""

from __future__ import annotations

from datetime import datetime
from typing import Literal, NamedTuple


class Change(NamedTuple):
    time: datetime
    host: str
    event: Literal["added", "lost", "moved", "swapped", "changed"]
    part: str  # such as "GPU 0000:13:00.0"
    serial: str | None
    detail: str  # such as "in place of 123" or "from n7, GPU 0000:2b:00.0"
