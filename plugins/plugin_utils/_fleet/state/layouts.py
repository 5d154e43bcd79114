"""``layouts/<name>.json``: the layout in force. ``layouts/earlier/`` has those that a later run may go back to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from ....module_utils._node.base.values import as_list, as_mapping
from ..inputs.decode import decode
from ..inputs.slurm_version import Version, read_version
from ..model.layout import BlockLayout, Layout, TreeLayout, Unit
from ..model.layout_memory import Draft, LayoutMemory, Remembered, retiring, units_of, without
from ..model.placement import Placements
from ..model.plain_layout import plain_layout, read_block_layout, read_layout
from .folder import FORMAT, State, escape

_FOLDER = "layouts"


class StoredLayout(NamedTuple):
    layout: Layout | None = None
    installed_on: Version | None = None  # that of the Slurm controller which has it; None for a proposal
    memory: LayoutMemory = LayoutMemory()


def load_layout(state: State, name: str) -> StoredLayout:
    data = state.load_or_set_aside(_file(name), dict)
    if data is None:
        return StoredLayout()
    where, version = state.path(_file(name)), data.get("installed_on")
    latest = _read_remembered(data, where) if data.get("kind") == "block" else None
    memory = LayoutMemory(latest, lambda: _load_earlier(state, _file(name)))
    layout = latest.layout if latest else read_layout(data, where)
    return StoredLayout(layout, read_version(version, where) if version else None, memory)


def store_layout(
    state: State, name: str, layout: Layout, installed_on: str | None = None, draft: Draft | None = None
) -> None:
    """What was said of one run is left out, so that an unchanged layout is an unchanged file."""
    latest = Remembered(replace(layout, moves=(), warnings=()), draft) if isinstance(layout, BlockLayout) else None
    lasting = replace(layout, warnings=()) if isinstance(layout, TreeLayout) else layout
    data = {**(_plain_remembered(latest) if latest else plain_layout(lasting)), "installed_on": installed_on}
    if state.load_or_set_aside(_file(name), dict) == {**data, "format": FORMAT}:
        return
    memory = load_layout(state, name).memory
    earlier = memory.after(latest, installed_on is not None) if latest else memory.keeping_all()
    _store_earlier(state, _file(name), earlier)  # first, so that a run that is killed here loses no layout
    state.write(_file(name), data)


def restore_layout(state: State, name: str, layout: Layout, installed_on: str, unretired: Placements) -> None:
    """After a rollback, whose file may have hosts that have been retired since."""
    if not isinstance(layout, BlockLayout):
        store_layout(state, name, layout, installed_on)
        return
    latest = Remembered(replace(layout, moves=(), warnings=()))
    if unretired:  # or the placements are lost, and tell nothing
        gone = [seat for seat in latest.seats if seat[0] not in unretired]
        units = {seat[1:] for seat in gone} - units_of(unretired)
        latest = retiring(latest, {seat[0] for seat in gone}, units)
    data = {**_plain_remembered(latest), "installed_on": installed_on}
    if state.load_or_set_aside(_file(name), dict) != {**data, "format": FORMAT}:
        _store_earlier(state, _file(name), load_layout(state, name).memory.after_rollback(latest))
        state.write(_file(name), data)


def forget_in_layouts(state: State, hosts: Set[str], units: Set[Unit], units_in_use: Set[Unit]) -> None:
    """``units`` are the fleet's with these hosts, and ``units_in_use`` without them."""
    for file in (f"{_FOLDER}/{name}" for name in state.names_in(_FOLDER) if name.endswith(".json")):
        earlier, data = _load_earlier(state, file), state.load_or_set_aside(file, dict) or {}
        latest = _read_remembered(data, state.path(file)) if data.get("kind") == "block" else None
        free = (units | LayoutMemory(latest, earlier.copy).units_only_of(hosts)) - units_in_use
        _store_earlier(state, file, [rest for each in earlier if (rest := without(each, hosts, free)).seats])
        if latest:
            rest = retiring(latest, hosts, free)
            state.write(file, {**_plain_remembered(rest), "installed_on": data.get("installed_on")})


def _file(name: str) -> str:
    return f"{_FOLDER}/{escape(name)}.json"


def _earlier_file(file: str) -> str:
    return file.replace("/", "/earlier/", 1)


def _load_earlier(state: State, file: str) -> list[Remembered]:
    def read(data: Mapping[str, object]) -> list[Remembered]:
        entries = as_list(data.get("layouts"), "layouts")
        return [_read_remembered(as_mapping(entry, "layouts"), "layouts") for entry in entries]

    return state.load_or_set_aside(_earlier_file(file), read) or []


def _store_earlier(state: State, file: str, earlier: Sequence[Remembered]) -> None:
    if earlier:
        state.write(_earlier_file(file), {"layouts": list(map(_plain_remembered, earlier))})
    elif state.text(_earlier_file(file)) is not None:
        state.write_text(_earlier_file(file), None)
        state.remove_if_empty(f"{_FOLDER}/earlier")


def _plain_remembered(each: Remembered) -> dict[str, object]:
    optional: dict[str, object] = {"overtaken_by": sorted(each.overtaken_by), "retired": sorted(each.retired)}
    if each.draft:
        optional |= {
            "awaited": sorted(each.draft.awaited),
            "basis": each.draft.basis and plain_layout(each.draft.basis),
        }
    return {**plain_layout(each.layout), **{key: value for key, value in optional.items() if value}}


def _read_remembered(data: Mapping[str, object], where: str) -> Remembered:
    def hosts(key: str) -> frozenset[str]:
        return frozenset(decode(tuple[str, ...], data.get(key, ()), f"{where}.{key}"))

    basis = read_block_layout(data["basis"], f"{where}.basis") if "basis" in data else None
    draft = Draft(awaited, basis) if (awaited := hosts("awaited")) else None
    return Remembered(read_block_layout(data, where), draft, hosts("overtaken_by"), hosts("retired"))
