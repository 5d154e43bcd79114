"""``rackwise_npu``."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .device import Accelerator, Driver


@dataclass(frozen=True)
class Npu(Accelerator):
    family: str | None = None
    names: tuple[str, ...] = ()
    card: str | None = None

    @property
    def is_of_unknown_make(self) -> bool:
        """Its vendor is then a PCI id. It may be an FPGA or any other card, which need not even be in use."""
        return re.fullmatch("[0-9a-f]{4}", self.vendor) is not None


@dataclass(frozen=True)
class NpuFacts:
    on_bus: int | None = None
    usable: int | None = None
    virtual_functions: int | None = None
    cards: int | None = None
    dies: int | None = None
    drivers: dict[str, Driver] = field(default_factory=dict)
    devices: tuple[Npu, ...] = ()
