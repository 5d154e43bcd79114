"""Replaces files whole, so that a reader finds the old text or the new and never a part."""

from __future__ import annotations

import contextlib
import os
import time
from typing import NamedTuple

from ..bounded import read_bytes
from ..errors import RackwiseError

_TEMPORARY_MARK = ".rackwise-tmp-"
_ABANDONED_SECONDS = 600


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
    try:
        return read_bytes(path).decode("utf-8", "replace")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise RackwiseError(f"cannot read {path}: {error.strerror}") from None


def make_folder(path: str, mode: int = 0o755) -> None:
    """Like ``mkdir -p``, with a mode that the umask does not change."""
    if os.path.isdir(path):
        return
    make_folder(os.path.dirname(os.path.abspath(path)))
    try:
        os.mkdir(path, mode)
        os.chmod(path, mode)
    except OSError as error:
        if not os.path.isdir(path):  # another job may have made it meanwhile
            raise RackwiseError(f"cannot make the folder {path}: {error.strerror}") from None


def replace_file(path: str, content: bytes, mode: int = 0o644) -> None:
    """The new file is hidden until it is complete and has its mode, since NFD reads every name without a dot."""
    folder = os.path.dirname(os.path.abspath(path))
    temporary = os.path.join(folder, _TEMPORARY_MARK + os.urandom(8).hex())
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError as error:
        raise RackwiseError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
    remove_abandoned(folder)


def apply_change(change: Change, mode: int = 0o644) -> None:
    if change.after is not None:
        replace_file(change.path, change.after.encode(), mode)
        return
    try:
        os.unlink(change.path)
    except FileNotFoundError:
        pass
    except OSError as error:
        raise RackwiseError(f"cannot remove {change.path}: {error.strerror}") from None


def remove_abandoned(folder: str, age: float = _ABANDONED_SECONDS) -> None:
    """Clear up after writers that were killed."""
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(_TEMPORARY_MARK) and time.time() - entry.stat().st_mtime > age:
                os.unlink(entry.path)
