"""Files that users save or type, in whatever encoding their tools chose."""

from __future__ import annotations

import codecs
import json
import os
import re
from typing import Any

from ....module_utils._node.base.bounded import check_depth, not_json, read_bytes
from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.parsing import without_colour
from ....module_utils._node.base.values import as_items, as_path

_NOT_SPACE = re.compile(r"[^\s\ufeff]")
# A spreadsheet that such a line has been through pads it with empty cells.
_FENCE = re.compile(r"^[ \t]*(?:`{3,}|~{3,}) ?[\w+.-]*[,;| \t]*$", re.MULTILINE)


def as_files(value: object, where: str) -> tuple[str, ...]:
    """One path or a list of them, on the control node. A comma separates two, unless a file has it in its name."""
    is_one = isinstance(value, str) and ("," not in value or os.path.exists(os.path.expanduser(value)))
    given = [value] if is_one else as_items(value, where)
    paths = tuple(os.path.abspath(os.path.expanduser(as_path(path, where))) for path in given)
    for path in paths:
        if not os.path.isfile(path):
            kind = "a folder; list the files in it" if os.path.isdir(path) else "a pipe or a device; save it to a file"
            problem = f"{path} is {kind}" if os.path.exists(path) else f"there is no file {path} on the control node"
            raise RackwiseError(f"{where}: {problem}")
    return paths


def read_input(path: str) -> str:
    """The text, with no byte-order mark, terminal's colours or Markdown fences, and with ``\\n`` for each line end."""
    try:
        content = read_bytes(path)
    except OSError as error:
        raise RackwiseError(f"cannot read {path}: {error.strerror}") from None
    return _FENCE.sub("", without_colour(_decoded(content)).replace("\r\n", "\n").replace("\r", "\n"))


def json_records(text: str, where: str) -> list[Any]:
    """The items of every list in the text, and every other value. A shell loop saves replies back to back."""
    records: list[Any] = []
    decoder, position = json.JSONDecoder(), 0
    try:
        while start := _NOT_SPACE.search(text, position):
            value, position = decoder.raw_decode(text, start.start())
            check_depth(value, where)
            records += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise not_json(error, where) from None
    return records


def _decoded(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")
