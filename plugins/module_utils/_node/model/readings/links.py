"""What the facts leave out about the fabric's active links."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..verdict import Entity


@dataclass(frozen=True)
class Signal:
    """What mlxlink says of a link. A part that it did not print is None."""

    state: str
    issue: str | None = None  # its recommendation, unless that is to do nothing
    opcode: str | None = None
    raw_ber: float | None = None
    effective_ber: float | None = None


@dataclass(frozen=True)
class Link:
    width: int | None = None  # lanes
    signal: Signal | None = None
    problem: str | None = None  # why an mlxlink that is installed gave no answer, or only part of one


@dataclass(frozen=True)
class Links:
    ports: dict[Entity, Link] = field(default_factory=dict)
