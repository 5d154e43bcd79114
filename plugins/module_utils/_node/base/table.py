"""Aligned text for terminals."""

from __future__ import annotations

from typing import Sequence

UNKNOWN = "?"


def cell(value: object) -> str:
    """Text from a device must not steer the terminal."""
    if value is None:
        return UNKNOWN
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "".join(character if character.isprintable() else " " for character in str(value))


def table(rows: Sequence[Sequence[object]], indent: str = "") -> str:
    cells = [[cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = ("  ".join(text.ljust(width) for text, width in zip(row, widths)).rstrip() for row in cells)
    return "".join(f"{indent}{line}\n" for line in lines)
