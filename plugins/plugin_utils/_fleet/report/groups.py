"""Inventory groups by what the records say of each host."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from .overviews import Overview

_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_]")


def group_hosts(overviews: Mapping[str, Overview], prefix: str) -> dict[str, list[str]]:
    hosts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for host, overview in overviews.items():
        for kind, value in _traits(overview):
            if value:
                hosts[kind][value].append(host)
    return {
        f"{prefix}{kind}_{name}": by_value[value]
        for kind, by_value in hosts.items()
        for value, name in _distinct_names(by_value).items()
    }


def _traits(overview: Overview) -> Iterator[tuple[str, str | None]]:
    yield from (("product", product) for product in overview.products)
    yield "microarchitecture", overview.microarchitecture
    yield "leaf", overview.leaf
    yield "domain", overview.domain
    yield "rack", overview.rack
    yield "health", overview.health


def _distinct_names(values: Collection[str]) -> dict[str, str]:
    """Where values would share a name, as ``a-1`` and ``a.1`` would, each that had to be changed gets a checksum."""
    names = {value: _NOT_IN_A_NAME.sub("_", value) for value in values}
    uses = Counter(names.values())
    return {
        value: name if name == value or uses[name] == 1 else f"{name}_{_checksum(value)}"
        for value, name in names.items()
    }


def _checksum(value: str) -> str:
    return hashlib.sha256(value.encode(errors="surrogatepass")).hexdigest()[:8]
