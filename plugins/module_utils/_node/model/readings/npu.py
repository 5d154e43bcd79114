"""What NPUs and their drivers say of themselves."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class NpuState:
    """Of one device that a driver serves. Either its address or its name may be all that is known of it."""

    address: str | None
    name: str | None = None
    number: int | None = None  # Rebellions' driver
    text: str | None = None  # Rebellions' tool, or Gaudi's driver
    performance_state: str | None = None
    problem: str | None = None


@dataclass(frozen=True)
class NpuHealth:
    responds: dict[str, bool | None] = field(default_factory=dict)  # on the bus, by address
    states: tuple[NpuState, ...] = ()
    for_guests: frozenset[str] = frozenset()  # the addresses of those that are passed through
