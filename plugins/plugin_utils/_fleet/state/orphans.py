"""Which hosts the state folder has records of, and which of those have left the inventory."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection
from urllib.parse import unquote

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.ordering import natural_key
from .facts import FACTS_FILE
from .folder import DamagedFileError, State, escape
from .health import HEALTH_FILE


def find_orphans(state: State, inventory_hosts: Collection[str]) -> list[str]:
    """In natural order. Only the folders that no inventory host claims are opened."""
    unclaimed = set(names_in(state, "hosts")).difference(map(escape, inventory_hosts))
    return sorted(filter(None, (_recorded_host(state, folder) for folder in unclaimed)), key=natural_key)


def recorded_hosts(state: State) -> list[str]:
    return find_orphans(state, ())


def names_in(state: State, folder: str) -> list[str]:
    try:
        return sorted(os.listdir(state.path(folder)))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise RackwiseError(f"can't list {state.path(folder)}: {error.strerror}") from None


def _recorded_host(state: State, folder: str) -> str | None:
    names = [f"hosts/{folder}/{file}" for file in (FACTS_FILE, HEALTH_FILE)]
    records = [name for name in names if os.path.isfile(state.path(name))]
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
