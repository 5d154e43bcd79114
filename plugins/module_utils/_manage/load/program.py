"""Finds a test's program, and refuses one that another user could replace."""

from __future__ import annotations

import os
import stat

from ..._node.base.errors import RackwiseError, trying_to
from ..._node.base.guarding import OTHERS_WRITE
from ..._node.machine.tools import find_program


def trusted_program(name: str) -> str:
    if "/" in name and not os.path.isabs(name):
        raise RackwiseError(f"{name} is neither an absolute path nor a bare name")
    path = name if os.path.isabs(name) else find_program(name, os.environ.get("PATH", ""))
    if path is None or not os.path.exists(path):
        raise RackwiseError(f"{name} is not installed")
    with trying_to(f"examine {path}"):
        _refuse_replaceable(path, name)
    return path


def _refuse_replaceable(path: str, name: str) -> None:
    status, folder = os.lstat(path), os.path.dirname(path)
    is_link = stat.S_ISLNK(status.st_mode)
    is_sticky = stat.S_ISDIR(status.st_mode) and status.st_mode & stat.S_ISVTX  # only an entry's owner can replace it
    if status.st_uid not in (0, os.geteuid()) or (status.st_mode & OTHERS_WRITE and not is_link and not is_sticky):
        raise RackwiseError(f"{name} is not trusted, since another user can change {path}")
    if is_link:
        _refuse_replaceable(os.path.join(folder, os.readlink(path)).rstrip("/") or "/", name)
    if folder != path:
        _refuse_replaceable(folder, name)
