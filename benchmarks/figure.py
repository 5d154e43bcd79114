"""One measurement, and the limit that it must keep."""

from __future__ import annotations

from typing import NamedTuple


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    baseline_name: str
    baseline: float
    times: float  # how many baselines are allowed

    @property
    def is_met(self) -> bool:
        return self.value <= self.baseline * self.times

    def __str__(self) -> str:
        return (
            f"{self.what}: {self.value:.4g} {self.unit}; {self.baseline_name}: {self.baseline:.4g} {self.unit}; "
            f"{self.value / self.baseline:.2f} times, of {self.times:.3g} allowed: {'met' if self.is_met else 'MISSED'}"
        )


class CannotMeasureError(Exception):
    """This machine lacks what the benchmark needs."""
