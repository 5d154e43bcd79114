from __future__ import annotations

from ...readings.imex import Imex


def probe_imex(*_arguments: object) -> Imex:
    return Imex()
