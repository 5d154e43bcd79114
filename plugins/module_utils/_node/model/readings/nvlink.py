"""Each GPU's NVLinks."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class GpuLinks:
    index: int
    product: str
    uuid: str
    speeds: dict[int, float] = field(default_factory=dict)  # GB/s by link number, 0 for an inactive link
    all_inactive: bool = False  # the tool then lists none
    is_whole: bool = True


@dataclass(frozen=True)
class NvLinks:
    gpus: tuple[GpuLinks, ...] = ()
    problem: str | None = None  # to follow the tool's name
    has_hung: bool = False
