"""``slurm-history/<cluster>.json``: the last sets of files that a Slurm cluster had, oldest first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ....module_utils._manage.slurm.mark import is_ours
from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_list, as_mapping
from ..inputs.decode import decode
from ..inputs.hostlist import counted
from ..inputs.times import now, stamp
from ..model.layout import Layout
from ..model.plain_layout import plain_layout, read_layout
from .folder import State, escape

FOLDER = "slurm-history"
KEPT = 10

INSTALLED, FOUND, ROLLBACK = "installed", "found", "rollback"


class FileSet(NamedTuple):
    date: str
    origin: str  # INSTALLED by the role, FOUND on the controller, or put back by a ROLLBACK
    plan: Sequence[str]
    files: Mapping[str, str]
    layouts: Mapping[str, Layout]  # which know more than the files can say

    def has(self, files: Mapping[str, str]) -> bool:
        """The site may edit its own files beside ours, and that is no change of ours."""
        return _ours(self.files) == _ours(files)


class _StoredSet(NamedTuple):
    date: str
    origin: str
    plan: tuple[str, ...]
    files: dict[str, str]


class SlurmHistory:
    """A cluster's controllers share it, so that a primary and its backup go back to the same files."""

    def __init__(self, state: State, cluster: str) -> None:
        self._state, self._name = state, f"{FOLDER}/{escape(cluster)}.json"
        self._sets = state.load_or_set_aside(self._name, _read) or []

    def knows(self, files: Mapping[str, str]) -> bool:
        """Files without any of ours are like every set from before an install, so those must match in full."""
        return self.ends_with(files) or any(
            each.has(files) if _ours(files) else each.files == files for each in self._sets
        )

    def ends_with(self, files: Mapping[str, str]) -> bool:
        return bool(self._sets) and self._sets[-1].has(files)

    def note_found(self, files: Mapping[str, str], layouts: Mapping[str, Layout]) -> None:
        """Before a change, so that it can be undone even if the run is killed."""
        if self.ends_with(files):
            self._store([*self._sets[:-1], self._sets[-1]._replace(files=files)])
        else:
            self._store([*self._sets, FileSet(stamp(now()), FOUND, (), files, layouts)])

    def note_installed(
        self, files: Mapping[str, str], layouts: Mapping[str, Layout], plan: Sequence[str], is_rollback: bool
    ) -> None:
        if not self.ends_with(files):
            new = FileSet(stamp(now()), ROLLBACK if is_rollback else INSTALLED, plan, files, layouts)
            self._store([*(self.changes if is_rollback else self._sets), new])

    @property
    def changes(self) -> Sequence[FileSet]:
        """A rollback counts as one only once another follows, so that repeating it goes no further back."""
        return self._sets[:-1] if self._sets and self._sets[-1].origin == ROLLBACK else self._sets

    def before(self, steps: int) -> FileSet:
        known = max(len(self.changes) - 1, 0)
        if steps > known:
            raise RackwiseError(
                f"can't go back {counted(steps, 'change')}: {self._state.path(self._name)} knows of {known or 'none'}"
            )
        return self.changes[-1 - steps]

    def _store(self, sets: list[FileSet]) -> None:
        self._sets = sets[-KEPT - (sets[-1].origin == ROLLBACK) :]
        plain = [
            each._asdict() | {"layouts": {name: plain_layout(layout) for name, layout in each.layouts.items()}}
            for each in self._sets
        ]
        self._state.write(self._name, {"sets": plain}, counts=False)


def _ours(files: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in files.items() if is_ours(text)}


def _read(data: dict[str, Any]) -> list[FileSet]:
    sets = []
    for entry in as_list(data.get("sets"), "sets"):
        plain = as_mapping(as_mapping(entry, "sets").get("layouts"), "layouts")
        layouts = {name: read_layout(layout, name) for name, layout in plain.items()}
        sets.append(FileSet(*decode(_StoredSet, entry, "sets"), layouts))
    return sets
