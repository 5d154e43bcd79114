"""``npd/site-checks.json``: the site's checks that have had a condition, which may outlive their declaration."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ....module_utils._node.base.values import as_names
from ....module_utils._node.checks.registry import CHECKS
from .folder import State

_FILE = "npd/site-checks.json"


def load_site_conditions(state: State) -> set[str]:
    return state.load_or_warn(_FILE, _names, "the conditions of the site's former checks are not removed") or set()


def remember_site_conditions(state: State, checks: Iterable[str]) -> None:
    if names := set(checks).difference(CHECKS):
        known = state.load_or_set_aside(_FILE, _names) or set()
        if not names <= known:
            state.write(_FILE, {"checks": sorted(known | names)}, counts=False)


def _names(data: dict[str, Any]) -> set[str]:
    return set(as_names(data.get("checks"), "checks"))
