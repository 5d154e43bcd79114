"""``placements.json``: the last good placements, and the source of each field."""

from __future__ import annotations

import json
from collections.abc import Mapping, Set
from typing import Any

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_mapping
from ....module_utils._node.labels.syntax import Labels
from ..inputs.decode import decode
from ..model.placement import Located, Placement, plain_placement, read_placement
from .folder import FORMAT, DamagedFileError, State

FILE = "placements.json"
LABELS_FILE = "topology-labels.json"
_AS_WRITTEN = f'{{\n "format": {FORMAT},\n "placements": {{'


def store_placements(state: State, located: Mapping[str, Located]) -> None:
    entries = {
        host: {**plain_placement(place), "sources": sources} if sources else {}
        for host, (place, sources) in located.items()
    }
    state.write(FILE, {"placements": entries})


def load_placements(state: State) -> dict[str, Located]:
    """A damaged entry costs only its own host's place."""
    located = {}
    for host, entry in (state.load_or_set_aside(FILE, _entries) or {}).items():
        try:
            located[host] = _located(state, host, entry)
        except DamagedFileError as error:
            state.set_aside(FILE, str(error))
    return located


def placed_hosts(state: State) -> Set[str] | None:
    entries = state.load(FILE, _entries)
    return None if entries is None else entries.keys()


def load_placement(state: State, host: str) -> Located | None:
    """None if the host has not been through the topology playbook."""
    entries = _own_entry(state.text(FILE) or "", host) or state.load(FILE, _entries) or {}
    return _located(state, host, entries[host]) if host in entries else None


def load_topology_labels(state: State, host: str) -> Labels:
    def read(data: dict[str, Any]) -> Labels:
        return decode(Labels, as_mapping(data.get("labels"), "labels").get(host, {}), host)

    return state.load(LABELS_FILE, read) or {}


def _own_entry(text: str, host: str) -> Mapping[str, object]:
    """Every host asks for its own, and parsing the whole file each time would cost the square of the fleet."""
    key = f"\n  {json.dumps(host)}: "
    start = text.find(key) if text.startswith(_AS_WRITTEN) else -1
    try:
        return {host: json.JSONDecoder().raw_decode(text, start + len(key))[0]} if start >= 0 else {}
    except (ValueError, RecursionError):
        return {}


def _entries(data: Mapping[str, Any]) -> Mapping[str, object]:
    return as_mapping(data.get("placements"), "placements")


def _located(state: State, host: str, entry: object) -> Located:
    try:
        placement = read_placement(entry, host)
        sources = as_mapping(as_mapping(entry, host).get("sources", {}), f"{host}.sources")
    except RackwiseError as error:
        raise DamagedFileError(f"{state.path(FILE)} is damaged: {error}") from None
    return Located(placement, {field: str(sources[field]) for field in Placement._fields if field in sources})
