"""The time between passes."""

from __future__ import annotations

from ...model.readings.clock import Clock


def seconds_since(clock: Clock, time: float, uptime: float | None) -> float:
    """The uptime is the better clock, since nobody sets it."""
    if uptime is not None and clock.uptime is not None and clock.uptime > uptime:
        return clock.uptime - uptime
    return max(0, clock.now - time)
