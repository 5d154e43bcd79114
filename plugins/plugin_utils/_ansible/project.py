"""Finds the ``group_vars/`` and ``host_vars/`` that are lost beside a playbook that imports one of ours.

Ansible looks for them only beside the file that holds the play, which is then in the collection. To apply them would
put them above the inventory's, and so change the result of runs that are right today.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError

from .._fleet.inputs.declaring import PREFIX

_OUR_PLAYBOOKS = (Path(__file__).parents[3] / "playbooks").resolve()
_IMPORTS = {"import_playbook", "ansible.builtin.import_playbook", "ansible.legacy.import_playbook"}
_MOST_SHOWN = 5


def holds_our_playbooks(folder: str) -> bool:
    return Path(folder).resolve() == _OUR_PLAYBOOKS


def importing_folders(loaded: Mapping[str, object]) -> list[str]:
    """``loaded`` has the content of each file that Ansible has read, by its path."""
    importers = (
        path
        for path, content in loaded.items()
        if isinstance(content, list) and any(isinstance(play, dict) and _IMPORTS & play.keys() for play in content)
    )
    return list(dict.fromkeys(map(os.path.dirname, importers)))


class ProjectVariables:
    """``in_task`` has the variables of the running task, and ``sources`` are the inventory's."""

    def __init__(self, loader: Any, inventory: Any, sources: Iterable[str], in_task: Mapping[str, object]) -> None:
        self._files, self._in_task = loader, in_task
        self._owners = {"group_vars": inventory.groups, "host_vars": inventory.hosts}
        beside = [each if os.path.isdir(each) else os.path.dirname(each) for each in sources if os.path.exists(each)]
        self._applied = {Path(folder, kind).resolve() for folder in beside for kind in self._owners}

    def warning(self, folder: str) -> str | None:
        lost = list(itertools.islice(self._lost(folder), _MOST_SHOWN + 1))
        if not lost:
            return None
        return (
            f"these variables in {folder} are not used by the playbooks of rackwise.fleet, since Ansible does not give "
            f"them to a playbook that is imported from another folder: {_some(lost)}. Move them to the inventory"
        )

    def _lost(self, folder: str) -> Iterator[str]:
        for kind, owners in self._owners.items():
            top = Path(folder, kind)
            if top.is_dir() and top.resolve() not in self._applied:
                for name, owner in owners.items():
                    for path in self._files.find_vars_files(str(top), str(name)):
                        if names := self._lost_names(path, owner.vars):
                            yield f"{os.path.relpath(path, folder)} ({_some(names)})"

    def _lost_names(self, path: str, in_inventory: Mapping[str, object]) -> list[str]:
        """A value may have come by another way. AWX copies these files into an inventory that a project supplies."""
        try:
            content = self._files.load_from_file(path)
            return [
                str(name)
                for name, value in (content.items() if isinstance(content, dict) else ())
                if str(name).startswith((PREFIX, "ansible_"))
                and not any(name in given and given[name] == value for given in (in_inventory, self._in_task))
            ]
        except (AnsibleError, OSError):  # a vault whose password this run has no need of
            return ["which can't be read"]


def _some(items: list[str]) -> str:
    return ", ".join(items[:_MOST_SHOWN]) + (" and more" if len(items) > _MOST_SHOWN else "")
