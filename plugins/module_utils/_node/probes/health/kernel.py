from __future__ import annotations

from ...readings.kernel import KernelLog


def probe_kernel(*_arguments: object) -> KernelLog:
    return KernelLog()
