"""Reads files and JSON within limits, so that nothing in a file's place can hang a run or fill its memory."""

from __future__ import annotations

import errno
import json
import math
import os
import stat
from typing import Any

from .errors import RackwiseError

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 100


def read_bytes(path: str, most: int = MAX_BYTES) -> bytes:
    """Raises OSError. A pipe is read only if it has a writer, as in ``--config <(command)``."""
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            content = file.read() if status.st_size <= most else b""
        else:
            os.set_blocking(file.fileno(), True)
            content = file.read(most + 1)
    if max(status.st_size, len(content)) > most:
        raise OSError(errno.EFBIG, f"it is larger than the limit of {most // 2**20} MiB")
    if stat.S_ISFIFO(status.st_mode) and not content:
        raise OSError(errno.ENODATA, "it is a pipe that nothing writes to")
    return content


def read_json(path: str, most: int = MAX_BYTES) -> Any:
    """In any Unicode encoding, as editors save it. A key may not be given twice."""
    try:
        return check_depth(json.loads(read_bytes(path, most), object_pairs_hook=_without_repeats), path)
    except OSError as error:
        raise RackwiseError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise not_json(error, path) from None


def check_depth(data: Any, where: str, most: float = math.inf) -> Any:
    """Gives data back, unless it is so deep that a copy might overflow the stack, or has over ``most`` values."""
    level, count = [data] if isinstance(data, (dict, list)) else [], 0
    for __ in range(MAX_DEPTH):
        count += sum(map(len, level))
        if count > most:
            raise RackwiseError(f"{where}: more than {most:,} values, with every YAML alias written out")
        items = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        level = [item for item in items if isinstance(item, (dict, list))]
        if not level:
            return data
    raise too_deep(where)


def too_deep(where: str) -> RackwiseError:
    return RackwiseError(f"{where}: nested more than {MAX_DEPTH} deep")


def not_json(error: ValueError | RecursionError, where: str) -> RackwiseError:
    if isinstance(error, json.JSONDecodeError):
        found = error.doc[error.pos : error.pos + 30].partition("\n")[0]
        at = repr(found) if error.pos < len(error.doc) else "the end"
        return RackwiseError(f"{where}, line {error.lineno}: not JSON: {error.msg}, at {at}")
    return too_deep(where) if isinstance(error, RecursionError) else RackwiseError(f"{where}: not usable JSON: {error}")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is there twice")
        found[key] = value
    return found
