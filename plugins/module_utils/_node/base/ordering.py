"""Orders and choices that do not depend on the order of their input."""

from __future__ import annotations

import re
from collections import Counter
from typing import Iterable

_NUMBER = re.compile(r"([0-9]{1,64})")  # int() refuses some thousands of digits


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sort key that puts ``rack2`` before ``rack10``."""
    parts = _NUMBER.split(name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def most_common(values: Iterable[str | None]) -> str | None:
    """The most frequent known value; the first by name among equals."""
    counts = Counter(value for value in values if value is not None)
    return min(counts, key=lambda value: (-counts[value], value), default=None)
