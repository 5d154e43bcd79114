from __future__ import annotations

from ...readings.npu import NpuHealth


def probe_npu_health(*_arguments: object) -> NpuHealth:
    return NpuHealth()
