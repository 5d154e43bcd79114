from __future__ import annotations

from ...readings.nvlink import NvLinks


def probe_nvlinks(*_arguments: object) -> NvLinks:
    return NvLinks()
