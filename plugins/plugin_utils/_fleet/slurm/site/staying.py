"""Hosts that stay in Slurm's files although the inventory would take them out."""

from __future__ import annotations

from collections.abc import Iterator, Set
from typing import NamedTuple

from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...model.layout import BlockLayout, Layout, TreeLayout
from ...model.placement import Placement, Placements
from ..layout.switch_names import parents_in, path_from


class Staying(NamedTuple):
    busy: Set[str] = frozenset()  # until their jobs end
    missing: Set[str] = frozenset()  # until they are retired

    @property
    def hosts(self) -> Set[str]:
        return self.busy | self.missing

    def notes(self, jobs_are_known: bool) -> Iterator[str]:
        if self.missing:
            yield f"missing from AWX's inventory, and kept until rackwise.fleet.retire is run: {abridge(self.missing)}"
        if self.busy and jobs_are_known:
            yield f"kept as they were while they have jobs; drain them, and run again: {abridge(self.busy)}"
        elif self.busy:
            yield (
                f"kept as they were, since Slurm does not answer and they may have jobs; start it, or if they have "
                f"none, run once with {PREFIX}slurm_allow_removal=true: {abridge(self.busy)}"
            )


def who_stays(leaving: Set[str], busy: Set[str], missing: Set[str]) -> Staying:
    return Staying((leaving & busy) - missing, leaving & missing)


def places_in(layout: Layout | None, hosts: Set[str], known: Placements) -> dict[str, Placement]:
    """Places that keep those of ``hosts`` that the layout has where they are. A neighbour's is the surest."""
    places: dict[str, Placement] = {}
    if isinstance(layout, BlockLayout):
        for block in (block for block in layout.blocks if not hosts.isdisjoint(block.hosts)):
            own = Placement(domain=block.domain or block.name, sub_domain=next(iter(block.units), None) or None)
            place = next((known[host] for host in block.hosts if host in known and known[host].domain), own)
            places |= {host: place for host in block.hosts if host in hosts}
    elif isinstance(layout, TreeLayout):
        parents = parents_in(layout)
        for switch in (switch for switch in layout.switches if not hosts.isdisjoint(switch.hosts)):
            own = Placement(fabric=path_from(switch.name, parents))
            place = next((known[host] for host in switch.hosts if host in known and known[host].fabric), own)
            places |= {host: place for host in switch.hosts if host in hosts}
    return places
