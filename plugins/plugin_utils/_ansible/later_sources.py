"""The hosts of the inventory sources that Ansible has yet to read. It offers a plugin only those that came before."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from ansible import context
from ansible.inventory.manager import IGNORED, InventoryManager
from ansible.utils.path import unfrackpath


def later_hosts(loader: Any, path: str) -> dict[str, Any]:
    """Reads the sources that follow ``path`` into an inventory of their own."""
    given = context.CLIARGS.get("inventory") or ()
    sources = list(dict.fromkeys(_files([given] if isinstance(given, str) else given)))
    later = sources[sources.index(path) + 1 :] if path in sources else []
    return dict(InventoryManager(loader, later).hosts) if later else {}


def _files(sources: Iterable[str]) -> Iterator[str]:
    """In the order in which Ansible reads them."""
    for source in filter(None, sources):
        path = source if "," in source else unfrackpath(source, follow=False)
        if os.path.isdir(path):
            names = (name for name in sorted(os.listdir(path)) if not IGNORED.search(os.fsencode(name)))
            yield from _files(os.path.join(path, name) for name in names)
        else:
            yield path
