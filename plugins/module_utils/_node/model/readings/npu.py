"""What NPUs and their drivers say of themselves."""

from __future__ import annotations

from typing import Mapping, NamedTuple


class NpuState(NamedTuple):
    """Of one device that a driver serves. Either its address or its name may be all that is known of it."""

    address: str | None
    name: str | None = None
    number: int | None = None  # Rebellions' driver
    text: str | None = None  # Rebellions' tool, or Gaudi's driver
    performance_state: str | None = None
    problem: str | None = None


class NpuHealth(NamedTuple):
    responds: Mapping[str, bool | None] = {}  # on the bus, by address
    states: tuple[NpuState, ...] = ()
    for_guests: frozenset[str] = frozenset()  # the addresses of those that are passed through
