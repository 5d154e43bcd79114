"""Keeps other users out of our folders, and other jobs out of our way."""

from __future__ import annotations

import contextlib
import fcntl
import os
import stat
from typing import Iterator

from .atomic import make_folder
from .errors import RackwiseError, trying_to

OTHERS_WRITE = stat.S_IWGRP | stat.S_IWOTH


def make_private_folder(path: str) -> None:
    """One that exists may serve other ends too, so it only stops being writable by others."""
    make_folder(path, 0o700)
    with trying_to(f"keep others from writing to {path}"):
        status = os.stat(path)
        if status.st_mode & stat.S_ISVTX and status.st_mode & OTHERS_WRITE:
            raise RackwiseError(f"{path} is a shared temporary folder, and no place for state")
        if status.st_mode & OTHERS_WRITE:
            os.chmod(path, stat.S_IMODE(status.st_mode) & ~OTHERS_WRITE)


def open_lock(path: str) -> int:
    """Whoever can read a file can lock it, so only the owner can. Raises OSError."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    with contextlib.suppress(OSError):  # it is another user's
        os.fchmod(descriptor, 0o600)
    return descriptor


@contextlib.contextmanager
def holding(path: str) -> Iterator[int]:
    """Waits for the lock on a folder, or on a file made for it. The kernel frees the lock of a job that dies."""
    with contextlib.ExitStack() as stack:
        with trying_to(f"lock {path}"):
            descriptor = os.open(path, os.O_RDONLY) if os.path.isdir(path) else open_lock(path)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
