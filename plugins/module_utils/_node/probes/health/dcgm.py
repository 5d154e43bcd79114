from __future__ import annotations

from ...readings.dcgm import Dcgm


def probe_dcgm(*_arguments: object) -> Dcgm:
    return Dcgm()
