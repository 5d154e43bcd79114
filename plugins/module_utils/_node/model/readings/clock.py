"""When a reading was taken, and what earlier rounds of this boot left for it."""

from __future__ import annotations

from typing import Any, Dict, NamedTuple

# Counter samples, and log events that the kernel may forget.
# JSON data, under each probe's own name. It is stored with a checksum, so it comes back as it was left or not at all.
Memory = Dict[str, Any]


class Clock(NamedTuple):
    now: float  # seconds since 1970
    uptime: float | None = None
    boot_id: str | None = None
    boot_grace: float = 0  # seconds after boot in which links may still be coming up

    @property
    def is_booting(self) -> bool:
        return self.uptime is not None and self.uptime < self.boot_grace

    def seconds_since(self, time: float, uptime: float | None) -> float:
        """The uptime is the better clock, since nobody sets it."""
        if uptime is not None and self.uptime is not None and self.uptime > uptime:
            return self.uptime - uptime
        return max(0, self.now - time)
