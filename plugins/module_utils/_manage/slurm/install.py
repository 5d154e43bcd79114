"""Replaces files beside ``slurm.conf``, and puts the old ones back if Slurm won't have the new."""

from __future__ import annotations

import itertools
import os
import stat
from typing import Mapping, Sequence

from ..._node.base.atomic import Change, apply_change, read_text, replace_file
from ..._node.base.bounded import read_bytes
from ..._node.base.errors import RackwiseError, trying_to
from .config import NODES_FILE
from .controller import SlurmController
from .mark import is_ours

GRES_FILE = "gres.conf"
FILES = ("topology.conf", "topology.yaml", NODES_FILE, GRES_FILE)
BACKUP_SUFFIX = ".before-rackwise"


def plan_files(folder: str, files: Mapping[str, str | None]) -> list[Change]:
    for name in files:
        if name not in FILES:
            raise RackwiseError(f"{name!r} is not one of {', '.join(FILES)}")
    # Sites link these files into shared storage, and the link should stay.
    paths = {name: os.path.realpath(os.path.join(folder, name)) for name in files}
    changes = (Change(paths[name], read_text(paths[name]), text) for name, text in files.items())
    return [change for change in changes if change.before != change.after]


def files_after(folder: str, files: Mapping[str, str | None]) -> dict[str, str]:
    after = {name: files[name] if name in files else read_text(os.path.join(folder, name)) for name in FILES}
    return {name: text for name, text in after.items() if text is not None}


def backups(path: str) -> list[str]:
    """Oldest first."""
    return list(itertools.takewhile(os.path.exists, (_backup_path(path, number) for number in itertools.count(1))))


def back_up_replaced(folder: str, names: Sequence[str], changes: Sequence[Change]) -> list[str]:
    """Only a file that is still the site's: another job may have adopted it meanwhile."""
    changing = {change.path for change in changes if change.before is not None and not is_ours(change.before)}
    paths = (os.path.join(folder, name) for name in names)
    return [_back_up(path) for path in paths if os.path.realpath(path) in changing]


def _back_up(path: str) -> str:
    earlier = backups(path)
    if earlier and read_text(earlier[-1]) == read_text(path):
        return earlier[-1]
    copy = _backup_path(path, len(earlier) + 1)
    with trying_to(f"back up {path}"):
        status = os.stat(path)
        replace_file(copy, read_bytes(path), _mode(status))
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
    return copy


def _backup_path(path: str, number: int) -> str:
    return f"{path}{BACKUP_SUFFIX}" + (f".{number}" if number > 1 else "")


def install(controller: SlurmController, changes: Sequence[Change], reconfigure: bool) -> None:
    done: list[Change] = []
    try:
        for change in changes:
            _replace(change)
            done.append(change)
        problem = controller.reconfigure() if reconfigure else None
    except RackwiseError as error:
        problem = str(error)
    if problem:
        for change in reversed(done):
            _replace(Change(change.path, change.after, change.before))
        raise RackwiseError(problem + ("; the earlier file is back in place" if done else ""))


def _replace(change: Change) -> None:
    """A file that is there keeps its owner and mode."""
    if os.path.exists(change.path):
        status = os.stat(change.path)
        apply_change(change, _mode(status), (status.st_uid, status.st_gid))
    else:
        apply_change(change)


def _mode(status: os.stat_result) -> int:
    """A site may let a group of administrators edit these files, but not everyone."""
    return stat.S_IMODE(status.st_mode) & ~stat.S_IWOTH
