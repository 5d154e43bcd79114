"""The 802.1X state of the fabric's interfaces."""

from __future__ import annotations

from dataclasses import dataclass

from ..verdict import Entity


@dataclass(frozen=True)
class Supplicant:
    """With neither a state nor a problem, no supplicant runs on the interface."""

    entity: Entity
    state: str | None = None
    is_authorized: bool = False
    problem: str | None = None


@dataclass(frozen=True)
class Supplicants:
    ports: tuple[Supplicant, ...] = ()
    problem: str | None = None  # why the tool could not be asked at all
