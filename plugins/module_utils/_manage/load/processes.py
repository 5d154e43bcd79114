"""The machine's processes, as ``/proc`` shows them."""

from __future__ import annotations

import contextlib
import os
from typing import Collection, Iterable, NamedTuple


class ListedProcess(NamedTuple):
    pid: int
    parent: int
    name: str  # the kernel keeps 15 characters of it


def list_processes(proc: str = "/proc") -> list[ListedProcess]:
    """Without those that end meanwhile, or that we may not see."""
    found = []
    for pid in filter(str.isdigit, os.listdir(proc) if os.path.isdir(proc) else ()):
        with contextlib.suppress(OSError, ValueError, IndexError):
            head, __, tail = _text(f"{proc}/{pid}/stat").rpartition(")")
            found.append(ListedProcess(int(pid), int(tail.split()[1]), head.partition("(")[2]))
    return sorted(found)


def descendants(processes: Iterable[ListedProcess], ancestors: Collection[int]) -> set[int]:
    children: dict[int, list[int]] = {}
    for process in processes:
        children.setdefault(process.parent, []).append(process.pid)
    found: set[int] = set()
    pending = list(ancestors)
    while pending:
        born = children.pop(pending.pop(), [])
        found.update(born)
        pending += born
    return found


def command_line(proc: str, pid: int) -> str:
    with contextlib.suppress(OSError):
        return _text(f"{proc}/{pid}/cmdline").replace("\0", " ")
    return ""


def open_files(proc: str, pid: int) -> list[str]:
    """Raises PermissionError."""
    folder, paths = f"{proc}/{pid}/fd", []
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for number in os.listdir(folder):
            with contextlib.suppress(FileNotFoundError):
                paths.append(os.readlink(f"{folder}/{number}"))
    return paths


def _text(path: str) -> str:
    with open(path, "rb") as file:
        return file.read(4096).decode("utf-8", "replace")
