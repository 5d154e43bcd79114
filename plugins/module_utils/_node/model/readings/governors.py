"""How the kernel sets the processors' clocks."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Governors:
    """The online CPUs that have a governor, by its name. Under None are those whose governor can't be read."""

    cpus: dict[str | None, list[int]] = field(default_factory=dict)
