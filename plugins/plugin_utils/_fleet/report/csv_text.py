"""Rows as a CSV file in which a spreadsheet finds only text."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Row = Mapping[str, Any]

_FORMULA_STARTS = tuple("=+-@\t\r\n")
_BYTE_ORDER_MARK = "\ufeff"  # without it Excel misreads UTF-8


def csv_text(columns: Sequence[str], rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(columns)
    # Nearly all of a large fleet's millions of cells are empty or start plainly, and are spared the call.
    writer.writerows(
        [
            value if value is None or (isinstance(value, str) and value[:1].isalnum()) else _cell(value)
            for value in map(row.get, columns)
        ]
        for row in rows
    )
    return _BYTE_ORDER_MARK + text.getvalue()


def only_gains_columns(before: str | None, after: str) -> bool:
    """Whether a sheet says what an earlier one did. New columns come last."""
    try:
        old = list(csv.reader(io.StringIO((before or "").removeprefix(_BYTE_ORDER_MARK), newline="")))
        new = csv.reader(io.StringIO(after.removeprefix(_BYTE_ORDER_MARK), newline=""))
        return bool(old) and old == [row[: len(old[0])] for row in new]
    except csv.Error:  # a cell beyond the reader's limit
        return False


def _cell(value: object) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, Mapping):
        value = "; ".join(f"{key}: {each}" for key, each in value.items())
    text = " ".join(value) if isinstance(value, (list, tuple)) else str(value)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS) else text
