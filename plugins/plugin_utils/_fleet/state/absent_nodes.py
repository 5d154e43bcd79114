"""``absent-nodes.json``: the last node lines of hosts that have left the files, in case they return sick."""

from __future__ import annotations

from collections.abc import Mapping, Set
from typing import Any, Literal

from ..inputs.decode import decode
from ..inputs.hostlist import in_order
from ..model.node_lines import NodeLines
from .folder import State

FILE = "absent-nodes.json"

Files = Literal["proposed", "installed"]
Lines = Mapping[str, NodeLines]  # by Slurm name


def load_absent_lines(state: State, files: Files) -> Lines:
    return _load(state).get(files, {})


def store_absent_lines(state: State, files: Files, before: Lines, after: Lines, unretired: Set[str]) -> None:
    stored = _load(state)
    last = {**stored.get(files, {}), **before}
    _store(state, {**stored, files: {name: last[name] for name in (last.keys() - after.keys()) & unretired}})


def forget_lines(state: State, names: Set[str]) -> None:
    stored = _load(state).items()
    _store(state, {files: {name: lines[name] for name in lines.keys() - names} for files, lines in stored})


def _load(state: State) -> dict[str, Lines]:
    def read(data: dict[str, Any]) -> dict[str, Lines]:
        return dict(decode(dict[str, dict[str, NodeLines]], data.get("nodes"), "nodes"))

    return state.load_or_set_aside(FILE, read) or {}


def _store(state: State, stored: Mapping[str, Lines]) -> None:
    nodes = {
        files: {name: lines[name]._asdict() for name in in_order(lines)}
        for files, lines in sorted(stored.items())
        if lines
    }
    if nodes:
        state.write(FILE, {"nodes": nodes})
    else:
        state.write_text(FILE, None)
