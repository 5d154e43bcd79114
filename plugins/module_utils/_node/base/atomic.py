"""Replaces files whole, so that a reader finds the old text or the new and never a part."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import stat
from typing import Callable, Iterator, NamedTuple

from .bounded import read_bytes
from .errors import RackwiseError, trying_to

_TEMPORARY_MARK = ".rackwise-tmp-"


class Change(NamedTuple):
    """A file's text before and after. None stands for no file."""

    path: str
    before: str | None
    after: str | None

    def as_diff(self) -> dict[str, str]:
        """The form that Ansible's diff mode shows."""
        return {
            "before_header": self.path,
            "after_header": self.path,
            "before": self.before or "",
            "after": self.after or "",
        }


def read_text(path: str) -> str | None:
    with trying_to(f"read {path}"), contextlib.suppress(FileNotFoundError):
        return read_bytes(path).decode("utf-8", "replace")
    return None


def make_folder(path: str, mode: int = 0o755) -> None:
    """Like ``mkdir -p``, with a mode that the umask does not change."""
    if os.path.isdir(path):
        return
    make_folder(os.path.dirname(os.path.abspath(path)))
    try:
        with usual_umask():  # a chmod afterwards would never come if the process were killed
            os.mkdir(path, mode)
    except OSError as error:
        if not os.path.isdir(path):  # another job may have made it meanwhile
            raise RackwiseError(f"cannot make the folder {path}: {error.strerror}") from None


@contextlib.contextmanager
def usual_umask() -> Iterator[None]:
    earlier = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(earlier)


def replace_file(path: str, content: bytes, mode: int = 0o644, owner: tuple[int, int] | None = None) -> None:
    """The new file is hidden until it is complete and has its mode, since NFD reads every name without a dot."""
    folder = os.path.dirname(os.path.abspath(path))
    with trying_to(f"write {path}"), _temporary(folder, _new_file) as (temporary, descriptor):
        with open(descriptor, "wb", closefd=False) as file:
            file.write(content)
        if owner:
            with contextlib.suppress(OSError):  # only root can give a file away
                os.fchown(descriptor, *owner)
        os.fchmod(descriptor, mode)
        os.fsync(descriptor)
        os.replace(temporary, path)


@contextlib.contextmanager
def scratch_folder(parent: str) -> Iterator[str]:
    """Hidden and private. Raises OSError."""
    with _temporary(parent, _new_folder) as (path, _descriptor):
        yield path


def apply_change(change: Change, mode: int = 0o644, owner: tuple[int, int] | None = None) -> None:
    if change.after is not None:
        replace_file(change.path, change.after.encode(), mode, owner)
        return
    remove_abandoned(os.path.dirname(change.path))
    with trying_to(f"remove {change.path}"), contextlib.suppress(FileNotFoundError):
        os.unlink(change.path)


def remove_abandoned(folder: str) -> None:
    """Clear up after writers that were killed. One that lives holds a lock on its work."""
    try:
        paths = [os.path.join(folder, name) for name in os.listdir(folder) if name.startswith(_TEMPORARY_MARK)]
    except OSError:
        return
    for path in paths:
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
            _remove(path)


@contextlib.contextmanager
def _temporary(folder: str, create: Callable[[str], int | None]) -> Iterator[tuple[str, int]]:
    remove_abandoned(folder)  # first, since they may be what fills the disk
    while True:
        path = os.path.join(folder, _TEMPORARY_MARK + os.urandom(8).hex())
        with contextlib.ExitStack() as stack:
            stack.callback(_remove, path)
            if (descriptor := create(path)) is None:
                continue
            stack.callback(os.close, descriptor)
            with contextlib.suppress(OSError):  # without locks, nobody can take it for abandoned either
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            if os.path.lexists(path):  # until it had its lock, it looked abandoned
                yield path, descriptor
                return


def _new_file(path: str) -> int:
    return os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)


def _new_folder(path: str) -> int | None:
    os.mkdir(path, 0o700)
    with contextlib.suppress(FileNotFoundError):
        return os.open(path, os.O_RDONLY)
    return None


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):
        status = os.lstat(path)
        if not stat.S_ISDIR(status.st_mode):
            os.unlink(path)
        elif status.st_uid == os.geteuid():
            shutil.rmtree(path)
