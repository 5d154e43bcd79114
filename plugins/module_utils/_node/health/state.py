"""The node's state folder, for whoever makes a round. Trouble with it is a warning, and never costs a verdict."""

from __future__ import annotations

import contextlib
import fcntl
import os
import time
from typing import Any, Iterator

from ..base.atomic import replace_file
from ..base.errors import RackwiseError
from ..base.guarding import make_private_folder, open_lock
from .cache import sealed, unseal

_LOCK_FILE = "lock"
_POLL_SECONDS = 0.05


class BusyError(RackwiseError):
    """Another round holds the lock for longer than a round can take."""


class NodeState:
    def __init__(self, folder: str | None, *, read_only: bool) -> None:
        self._folder = folder
        self._read_only = read_only
        self.warnings: list[str] = []

    @contextlib.contextmanager
    def lock(self, patience: float) -> Iterator[None]:
        """Tools don't inherit the descriptor, so one that hangs can't keep the lock."""
        descriptor = self._open_lock()
        if descriptor is None:
            yield
            return
        try:
            deadline = time.monotonic() + patience
            while not _try_lock(descriptor):
                if time.monotonic() > deadline:
                    raise BusyError(f"another pass has been running for over {patience:g} s")
                time.sleep(_POLL_SECONDS)
            yield
        finally:
            os.close(descriptor)

    def read(self, name: str) -> Any:
        if self._folder is None:
            return None
        path = os.path.join(self._folder, name)
        try:
            return unseal(path)
        except ValueError:
            if not self._read_only:
                self.warnings.append(f"{path} was damaged, and is set aside as {name}.damaged")
                with contextlib.suppress(OSError):
                    os.replace(path, f"{path}.damaged")
            return None

    def write(self, name: str, data: object) -> None:
        if self._folder is not None and not self._read_only:
            try:
                replace_file(os.path.join(self._folder, name), sealed(data), 0o600)
            except RackwiseError as error:
                self.warnings.append(str(error))

    def _open_lock(self) -> int | None:
        if self._folder is None:
            return None
        path = os.path.join(self._folder, _LOCK_FILE)
        try:
            if self._read_only:
                return os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
            make_private_folder(self._folder)
            if os.path.lexists(path) and (os.path.islink(path) or os.lstat(path).st_uid != os.geteuid()):
                os.unlink(path)  # it dates from when others could write here
            return open_lock(path)
        except (OSError, RackwiseError) as error:
            if not self._read_only:
                self.warnings.append(f"nothing is kept for the next pass: {error}")
            self._read_only = True
            return None


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
