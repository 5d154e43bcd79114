from __future__ import annotations

from ...readings.gpu import GpuHealth


def probe_gpu_health(*_arguments: object) -> GpuHealth:
    return GpuHealth()
