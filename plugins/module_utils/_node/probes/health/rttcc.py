from __future__ import annotations

from ...readings.rttcc import Rttcc


def probe_rttcc(*_arguments: object) -> Rttcc:
    return Rttcc()
