"""Whether root can rely on a file or a folder."""

from __future__ import annotations

import os
import stat

from ..._node.base.errors import RackwiseError, trying_to
from ..._node.base.guarding import OTHERS_WRITE


def is_roots(path: str, mode: int) -> bool:
    """A link is not, since others may be able to replace what it leads to."""
    status = os.lstat(path)
    return (status.st_uid, status.st_mode) == (0, stat.S_IFREG | mode)


def others_can_write(path: str) -> bool:
    """Of a link, only the owner counts."""
    if not os.path.lexists(path):
        return False
    status = os.lstat(path)
    return status.st_uid != 0 or bool(status.st_mode & OTHERS_WRITE and not stat.S_ISLNK(status.st_mode))


def refuse_exposed(path: str, own: tuple[str, ...] = ()) -> None:
    """Whoever can write to a folder on the way to a file can replace it. ``own`` folders are about to be mended."""
    if os.path.islink(path) and os.path.exists(path):
        refuse_exposed(os.path.realpath(path))
    if others_can_write(path) and (path not in own or os.path.islink(path)):
        raise RackwiseError(f"root would rely on {path}, which others can change: make it root's alone, or remove it")
    if os.path.dirname(path) != "/" != path:
        refuse_exposed(os.path.dirname(path), own)


def make_roots(folder: str) -> None:
    with trying_to(f"make {folder} root's alone"):
        os.chown(folder, 0, -1, follow_symlinks=False)
        os.chmod(folder, stat.S_IMODE(os.stat(folder).st_mode) & ~OTHERS_WRITE)
