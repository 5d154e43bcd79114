"""Sorting, grouping and choosing, with the same result at every run."""

from __future__ import annotations

import re
from collections import Counter
from typing import Callable, Iterable, Sequence, TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key")

_NUMBER = re.compile(r"([0-9]{1,64})")  # int() refuses some thousands of digits


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sort key that puts ``rack2`` before ``rack10``."""
    parts = _NUMBER.split(name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def most_common(values: Iterable[str | None]) -> str | None:
    """The most frequent known value; the first by name among equals."""
    counts = Counter(value for value in values if value is not None)
    return min(counts, key=lambda value: (-counts[value], value), default=None)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def first_few(names: Sequence[str], most: int) -> str:
    """As in ``a, b and 3 more``."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
