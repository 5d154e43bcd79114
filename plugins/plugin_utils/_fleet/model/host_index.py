"""Finds the inventory host that another system means by a name or a GUID."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from .placeholders import is_placeholder

Key = TypeVar("Key")


class HostNames(NamedTuple):
    name: str  # in the inventory
    aliases: tuple[str, ...] = ()
    guids: tuple[int, ...] = ()


class HostIndex:
    """A name or GUID that two hosts could claim finds neither: a wrong place is worse than none."""

    def __init__(self, hosts: Iterable[HostNames]) -> None:
        known = list(hosts)
        self._exact = {host.name for host in known}
        self._own = _unique((_folded(host.name), host.name) for host in known)
        names = [(_folded(name), host.name) for host in known for name in (host.name, *host.aliases)]
        self._full = _unique(names)
        self._short = _unique((_short(name), host) for name, host in names)
        self._guids = _unique((guid, host.name) for host in known for guid in host.guids)

    def by_guid(self, guid: int) -> str | None:
        return self._guids.get(guid)

    def by_own_name(self, name: str) -> str | None:
        """For the name that a device gives itself. ``localhost`` is any device, not the inventory's of that name."""
        return None if is_placeholder(name) else self.by_name(name)

    def by_name(self, name: str) -> str | None:
        """In any letter case, and short or full. Full names in different DNS domains are different hosts."""
        if name in self._exact:
            return name
        folded = _folded(name)
        for names in (self._own, self._full):
            if folded in names:
                return names[folded]
        return self._short.get(folded) or self._full.get(_short(folded))


def _folded(name: str) -> str:
    return name.strip().rstrip(".").casefold()


def _short(name: str) -> str:
    if name[-1:].isdigit() and "." in name:
        try:
            return str(ipaddress.ip_address(name))
        except ValueError:
            pass
    return name.partition(".")[0]


def _unique(claims: Iterable[tuple[Key, str]]) -> dict[Key, str | None]:
    owners: dict[Key, str | None] = {}
    for key, host in claims:
        if owners.setdefault(key, host) != host:
            owners[key] = None
    return owners
