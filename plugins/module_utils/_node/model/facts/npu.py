"""``rackwise_npu``."""

from __future__ import annotations

from dataclasses import dataclass, field

from .device import Accelerator, Driver


@dataclass(frozen=True)
class Npu(Accelerator):
    family: str | None = None
    names: tuple[str, ...] = ()
    card: str | None = None


@dataclass(frozen=True)
class NpuFacts:
    on_bus: int | None = None
    usable: int | None = None
    virtual_functions: int | None = None
    cards: int | None = None
    dies: int | None = None
    drivers: dict[str, Driver] = field(default_factory=dict)
    devices: tuple[Npu, ...] = ()
