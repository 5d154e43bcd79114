"""IMEX, the service that shares GPU memory between the nodes of an NVLink domain."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Imex:
    is_running: bool | None = None
    state: str | None = None
    problem: str | None = None
