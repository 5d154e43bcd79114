"""Hardware classes: the hosts that ought to be alike."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .....module_utils._node.base.ordering import most_common
from .hardware import Hardware
from .majority import is_small_minority


class _Build(NamedTuple):
    """Counts and product names are left out, since a fault changes them."""

    machine: str | None
    chip: str | None  # of most of its accelerators
    processor: str | None = None  # only where it has none


def hardware_classes(hardware: Mapping[str, Hardware]) -> list[tuple[str, list[str]]]:
    """Each class's name, and its hosts."""
    classes: dict[_Build, list[str]] = defaultdict(list)
    equipped: dict[_Build, Counter[_Build]] = defaultdict(Counter)  # by what they would be without accelerators
    for host, each in hardware.items():
        bare = _Build(each.machine, None, each.processor)
        chip = most_common(
            part.chip or part.product for part in each.parts if part.kind != "nic" and part.on_bus is not False
        )
        build = _Build(each.machine, chip) if chip else bare
        classes[build].append(host)
        if chip:
            equipped[bare][build] += 1

    # A few hosts without accelerators, among many of their kind that have them, have lost theirs.
    for bare, builds in equipped.items():
        build, count = max(builds.items(), key=lambda item: (item[1], item[0].chip or ""))
        if bare in classes and is_small_minority(len(classes[bare]), len(classes[bare]) + count):
            classes[build] += classes.pop(bare)
    return [(_name(build, [hardware[host] for host in hosts]), hosts) for build, hosts in classes.items()]


def _name(build: _Build, members: Sequence[Hardware]) -> str:
    return ", ".join(filter(None, [build.machine, most_common(each.description for each in members)]))
