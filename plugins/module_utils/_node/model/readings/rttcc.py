"""Whether RoCE adapters control congestion by round-trip time."""

from __future__ import annotations

from dataclasses import dataclass

from .fabric import FabricPort


@dataclass(frozen=True)
class PortRttcc:
    port: FabricPort
    is_enabled: bool | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Rttcc:
    ports: tuple[PortRttcc, ...] = ()
    problem: str | None = None  # why the tool could not be asked at all
