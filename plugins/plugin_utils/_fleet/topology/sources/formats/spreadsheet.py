"""Rows of CSV, in whichever dialect a spreadsheet saved them."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from ......module_utils._node.base.errors import RackwiseError

MAX_COLUMNS = 16_384  # as in a spreadsheet

_DECLARATION = re.compile(r'\A"?sep=([^\w"\n ])"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([0-9].*)""")  # two ways to stop a spreadsheet from dropping leading zeros
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
_END = "\ufeff"  # no cell has it, so a row that ends with it ran to the end of the file


class SheetRow(NamedTuple):
    line: int
    cells: list[str]


def delimiters(text: str) -> str:
    """Those that are worth trying."""
    declared = _DECLARATION.match(text)
    return declared[1] if declared else ",;\t|"


def read_rows(text: str, delimiter: str, path: str) -> Iterator[SheetRow]:
    """The rows that are not blank, with their cells trimmed."""
    stream = io.StringIO(f"{text.translate(_INVISIBLE)}\n{_END}")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if len(cells) > MAX_COLUMNS:
                raise RackwiseError(f"{path}, line {line}: more than {MAX_COLUMNS:,} columns")
            if cells and cells[-1].endswith(_END):
                if cells != [_END]:
                    raise RackwiseError(f"{path}, line {line}: a quotation mark is never closed")
            elif any(trimmed := [_trimmed(cell) for cell in cells]):
                yield SheetRow(line, trimmed)
            line = reader.line_num + 1
    except csv.Error as error:
        raise RackwiseError(f"{path}, line {line}: not CSV: {error}") from None


def _trimmed(cell: str) -> str:
    cell = " ".join(cell.split())
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return kept[1] or kept[2] or "" if kept else cell
