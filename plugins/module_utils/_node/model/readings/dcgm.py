"""What DCGM's health watches have seen."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class DcgmIncident:
    is_failure: bool  # else a warning
    text: str
    gpu_index: int | None = None


@dataclass(frozen=True)
class Dcgm:
    incidents: tuple[DcgmIncident, ...] = ()
    unused: str | None = None  # why DCGM watches nothing here
    problem: str | None = None
    has_hung: bool = False
