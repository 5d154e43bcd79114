from __future__ import annotations

from ...readings.counters import PortCounters


def probe_counters(*_arguments: object) -> PortCounters:
    return PortCounters()
