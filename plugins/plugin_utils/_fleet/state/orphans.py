"""Which hosts the state folder has records of, and which of those have left the inventory."""

from __future__ import annotations

import contextlib
from collections.abc import Collection
from urllib.parse import unquote

from ....module_utils._node.base.ordering import natural_key
from .facts import FACTS_FILE
from .folder import DamagedFileError, State, escape
from .health import HEALTH_FILE

_RECORDS = (FACTS_FILE, HEALTH_FILE)


def find_orphans(state: State, inventory_hosts: Collection[str]) -> list[str]:
    """In natural order. Only the folders that no inventory host claims are opened."""
    unclaimed = set(state.names_in("hosts")).difference(map(escape, inventory_hosts))
    return sorted(filter(None, (_recorded_host(state, folder) for folder in unclaimed)), key=natural_key)


def recorded_hosts(state: State) -> list[str]:
    return find_orphans(state, ())


def _recorded_host(state: State, folder: str) -> str | None:
    records = [f"hosts/{folder}/{file}" for file in state.names_in(f"hosts/{folder}") if file in _RECORDS]
    if not records:
        return None
    host = unquote(folder)
    if escape(host) == folder:
        return host
    # A very long name was shortened, so only the record can tell it. A copy made by hand belongs to no host.
    for name in records:
        with contextlib.suppress(DamagedFileError):
            stated = (state.read(name) or {}).get("host")
            if isinstance(stated, str) and escape(stated) == folder:
                return stated
    return None
