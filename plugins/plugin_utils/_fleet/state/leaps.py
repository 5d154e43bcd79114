"""Keeps a clock that has leapt ahead from ageing a history away."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import NamedTuple

_LEAP, _DOUBTED_FOR = timedelta(days=2), timedelta(days=7)


class Leap(NamedTuple):
    """Two sightings in a row that lie far apart. Either no run was made, or the clock was wrong at the second."""

    start: datetime
    end: datetime


def doubted_leap(known: Leap | None, last_run: datetime, time: datetime) -> Leap | None:
    """Nothing ages across a leap until the clock has kept to its new date for a while."""
    if known and known.end <= time <= known.end + _DOUBTED_FOR:
        return known
    return Leap(last_run, time) if time - last_run > _LEAP else None
