"""``npd/``: what each host needs of Node Problem Detector."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from .folder import State, escape

_DECLARED = "npd/declared.json"
_INSTALLED = "npd/installed"
_NAME = re.compile("[0-9a-f]{16}")


class Profile(NamedTuple):
    """What a host needs of NPD."""

    checks: tuple[str, ...]
    interval: int
    timeout: int
    python: str
    root: str

    @property
    def name(self) -> str:
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()[:16]


class Profiles:
    """The profiles that the inventory declares, and those that hosts have installed, which a play may have set.

    A host is filed in its profile's folder, so that listing the profiles does not read every host.
    """

    def __init__(self, state: State, inventory: Container[str]) -> None:
        self._state, self._inventory = state, inventory

    def installed_on(self, host: str) -> Profile | None:
        records = (self._read(f"{folder}/{escape(host)}") for folder in self._folders())
        return next((profile for record in records for profile in _profiles(record)), None)

    def declare(self, profiles: Iterable[Profile]) -> None:
        self._state.write(_DECLARED, {"profiles": sorted(set(profiles))}, counts=False)

    def in_use(self, host: str, profile: Profile | None) -> list[Profile]:
        """With ``profile`` in the place of what ``host`` had."""
        found = _profiles(self._read(_DECLARED))
        for folder in self._folders():
            records = (self._read(f"{folder}/{name}") for name in self._state.names_in(folder))
            others = (each for each in records if each.get("host") != host and each.get("host") in self._inventory)
            found |= _profiles(next(others, {}))
        return sorted(found | {profile} if profile else found)

    def record(self, host: str, profile: Profile | None) -> None:
        own = f"{_INSTALLED}/{profile.name}" if profile else None
        if own:
            self._state.write(f"{own}/{escape(host)}", {"host": host, "profiles": [profile]}, counts=False)
        for folder in set(self._folders()) - {own}:
            self._state.write_text(f"{folder}/{escape(host)}", None, counts=False)
            self._state.remove_if_empty(folder)

    def _folders(self) -> list[str]:
        return [f"{_INSTALLED}/{name}" for name in self._state.names_in(_INSTALLED) if _NAME.fullmatch(name)]

    def _read(self, name: str) -> dict[str, Any]:
        return self._state.load_or_warn(name, dict, "the Helm values leave it out") or {}


def _profiles(record: dict[str, Any]) -> set[Profile]:
    try:
        return {Profile(tuple(checks), *rest) for checks, *rest in record.get("profiles", ())}
    except (TypeError, ValueError):
        return set()
