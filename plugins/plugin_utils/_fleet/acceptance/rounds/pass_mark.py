"""The least figure that passes: the declared floor, or a share of what the peers reach."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from .records import Standard, Trial


class PassMark(NamedTuple):
    standard: Standard
    usual: float | None

    def is_met(self, trial: Trial) -> bool:
        return not (trial.problem or trial.defects or self.is_under_floor(trial) or self._is_under_peers(trial))

    def is_under_floor(self, trial: Trial) -> bool:
        """Zero needs no floor, or a fabric that carries nothing anywhere would pass."""
        floor = self.standard.floor
        return trial.figure == 0 if floor is None else trial.figure is not None and trial.figure < floor

    def _is_under_peers(self, trial: Trial) -> bool:
        return trial.figure is not None and trial.figure < (self.usual or 0) * (1 - self.standard.tolerance)

    def shortfall(self, trial: Trial) -> str:
        """For a trial that does not meet it."""
        if trial.defects or trial.figure is None:
            return "; ".join(defect.message for defect in trial.defects) or trial.problem or ""
        floor = self.standard.floor
        wanted = [
            *([f"the floor is {self._shown(floor)}"] if floor and self.is_under_floor(trial) else []),
            *([f"its peers reach {self._shown(self.usual)}"] if self._is_under_peers(trial) else []),
        ]
        return self._shown(trial.figure) + (f", where {' and '.join(wanted)}" if wanted else "")

    def _shown(self, figure: float | None) -> str:
        return with_unit(figure or 0, self.standard.unit)


def pass_mark_of(standard: Standard, peers: Iterable[Trial]) -> PassMark:
    """The upper quartile, since one bad adapter among four hosts slows half of the flows."""
    figures = sorted(trial.figure for trial in peers if trial.figure is not None and not trial.defects)
    return PassMark(standard, figures[3 * len(figures) // 4] if figures else None)


def with_unit(figure: float, unit: str) -> str:
    return f"{figure:.{'4g' if abs(figure) < 1000 else '0f'}} {unit}".strip()
