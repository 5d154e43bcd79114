"""The Node annotation from which Slinky's operator tells Slurm where a pod's node is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ..model.layout import BlockLayout, members
from ..slurm.layout.compare import homes
from ..slurm.site.topologies import Layouts

SPEC_KEY = "topology.slinky.slurm.net/spec"

Place = tuple[str, str]  # a topology, and a block or leaf switch of it


def specs_of(layouts: Layouts) -> dict[str, str]:
    """Each host's value, such as ``nvl:block001,fabric:leaf1``. A flat topology holds every node, and needs no part."""
    parts = defaultdict(list)
    for name, layout in layouts.items():
        for host, home in homes(layout).items():
            parts[host].append(f"{name}:{home}")
    return {host: ",".join(each) for host, each in parts.items()}


def places_in(specs: Iterable[str | None]) -> set[Place]:
    parts = (part.partition(":") for spec in specs if spec for part in spec.split(","))
    return {(topology, unit) for topology, __, unit in parts}


def places_of(layouts: Layouts) -> set[Place]:
    return {(name, member.name) for name, layout in layouts.items() for member in members(layout)}


def reassigned(before: Layouts, after: Layouts) -> set[Place]:
    """The blocks whose names now stand for wholly other hosts."""
    old, new = _blocks(before), _blocks(after)
    return {place for place, hosts in new.items() if hosts and place in old and set(hosts).isdisjoint(old[place])}


def _blocks(layouts: Layouts) -> Mapping[Place, tuple[str, ...]]:
    lists = {name: layout.blocks for name, layout in layouts.items() if isinstance(layout, BlockLayout)}
    return {(name, block.name): block.hosts for name, blocks in lists.items() for block in blocks}
