"""Reads a log file or the kernel's ring a piece at a time."""

from __future__ import annotations

import errno
import os
import stat
from itertools import islice
from typing import Iterable, Iterator

_CHUNK_BYTES = 65536


def log_rows(descriptor: int, most: int) -> Iterator[str]:
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        return _rows(_chunks(descriptor, most, may_be_empty=False))
    start = os.lseek(descriptor, max(0, status.st_size - most), os.SEEK_SET)
    rows = _rows(_chunks(descriptor, status.st_size - start, may_be_empty=True))
    return islice(rows, 1, None) if start else rows  # the first may lack its beginning


def _chunks(descriptor: int, most: int, may_be_empty: bool) -> Iterator[bytes]:
    """The kernel gives one record for each read, oldest first."""
    count = 0
    while count < most:
        try:
            chunk = os.read(descriptor, _CHUNK_BYTES)
        except BlockingIOError:
            return
        except BrokenPipeError:  # the ring overtook us, and the next read is of its oldest record
            continue
        if not chunk:
            if count or may_be_empty:
                return
            raise OSError(errno.ENODATA, "not a log")  # such as /dev/null, which containers put in its place
        count += len(chunk)
        yield chunk


def _rows(chunks: Iterable[bytes]) -> Iterator[str]:
    """A line that is longer than a chunk loses part of its middle."""
    rest = b""
    for chunk in chunks:
        whole, newline, rest = (rest[:_CHUNK_BYTES] + chunk).rpartition(b"\n")
        if newline:
            # Not splitlines(), which also breaks at characters that a job can have in its name.
            yield from whole.decode("utf-8", "replace").split("\n")
    if rest:
        yield rest.decode("utf-8", "replace")
