"""``layouts/<name>.json``: the layout in force, which the next one builds on."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ..inputs.slurm_version import Version, read_version
from ..model.layout import BlockLayout, FlatLayout, Layout
from ..model.plain_layout import plain_layout, read_layout
from .folder import State, escape


class StoredLayout(NamedTuple):
    layout: Layout | None = None
    installed_on: Version | None = None  # that of the Slurm controller which has it; None for a proposal


def load_layout(state: State, name: str) -> StoredLayout:
    data = state.load_or_set_aside(_file(name), dict)
    if data is None:
        return StoredLayout()
    where, version = state.path(_file(name)), data.get("installed_on")
    return StoredLayout(read_layout(data, where), read_version(version, where) if version else None)


def store_layout(state: State, name: str, layout: Layout, installed_on: str | None = None) -> None:
    """What was said of one run is left out, so that an unchanged layout is an unchanged file."""
    if isinstance(layout, BlockLayout):
        layout = replace(layout, moves=())
    lasting = layout if isinstance(layout, FlatLayout) else replace(layout, warnings=())
    state.write(_file(name), {**plain_layout(lasting), "installed_on": installed_on})


def _file(name: str) -> str:
    return f"layouts/{escape(name)}.json"
