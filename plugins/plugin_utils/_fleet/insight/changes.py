"""What was added, lost, moved or swapped."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from ....module_utils._node.values import as_int
from ..state import State
from ..variables import Variables


class Change(NamedTuple):
    time: datetime
    host: str
    event: Literal["added", "lost", "moved", "swapped", "changed"]
    part: str  # such as "GPU 0000:13:00.0"
    serial: str | None
    detail: str  # such as "in place of 123" or "from n7, GPU 0000:2b:00.0"


def read_history_days(variables: Variables) -> int:
    return variables.get("history_days", lambda value, where: as_int(value, where, least=1), 90)


def changes_since(state: State, hosts: Iterable[str], since: datetime) -> list[Change]:
    return []
