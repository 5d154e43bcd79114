"""What a preset consists of."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from ..outcome import ToolOutcome

Needs = Literal["gpu", "rdma"]
ARGUMENTS = "{arguments}"  # stands where the user's own go
DEFAULT_TOLERANCE = 0.1


class Preset(NamedTuple):
    program: str
    command: str  # the words after the program
    read: Callable[[int | None, str, str], ToolOutcome]
    timeout: float
    server: str | None = None
    unit: str | None = None  # None if it has no figure
    needs: Needs | None = None
    tolerance: float = DEFAULT_TOLERANCE
    # An option's spellings and its usual value, for a tool that refuses to be given the option twice.
    unless_given: tuple[tuple[tuple[str, ...], str], ...] = ()
    # Options that send data from the server, with which a slow figure would be laid at the wrong door.
    reversing: tuple[str, ...] = ()
