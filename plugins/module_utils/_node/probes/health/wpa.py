from __future__ import annotations

from ...readings.wpa import Supplicants


def probe_wpa(*_arguments: object) -> Supplicants:
    return Supplicants()
