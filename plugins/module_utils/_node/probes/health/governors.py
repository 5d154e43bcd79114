from __future__ import annotations

from ...readings.governors import Governors


def probe_governors(*_arguments: object) -> Governors:
    return Governors()
