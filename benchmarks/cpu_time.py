"""CPU time, which a busy machine disturbs less than it does the clock."""

from __future__ import annotations

import resource
import statistics
from collections.abc import Callable


def cpu_seconds(work: Callable[[], object]) -> float:
    """User and system time of this process, and of the children that it has waited for."""
    before = _used()
    work()
    return _used() - before


def medians(*works: Callable[[], object], rounds: int) -> list[float]:
    """The works take turns, so that a slow spell of the machine falls on all alike."""
    times = [[cpu_seconds(work) for work in works] for _round in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def _used() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)
