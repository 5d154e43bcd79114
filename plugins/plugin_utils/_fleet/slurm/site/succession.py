"""Makes a topology's next layout, from the earlier one that suits the hosts of this run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...inputs.slurm_version import Version
from ...model.layout import BlockLayout, Layout, Move, TreeLayout
from ...model.layout_memory import DomainReports, Draft, LayoutMemory, seats_of
from ...model.members import Member
from ...model.placement import Placements
from ..layout.inference import sizes_proved_wrong
from ..layout.moves import find_moves
from .topologies import Topology, lay_out

_WENT_BACK = "the last layout was made while hosts were missing or out of place"


class Past(NamedTuple):
    latest: Layout | None
    memory: LayoutMemory  # empty unless it has led to the latest
    is_in_force: bool  # whether Slurm has the latest


class Successor(NamedTuple):
    layout: Layout | None
    draft: Draft | None = None


def domain_reports(members: Sequence[Member]) -> DomainReports:
    """A cluster UUID of zeros means no domain, which is doubted where hosts with the same GPUs have one."""
    records = {member.slurm_name: member.record for member in members}
    told = {host for host, record in records.items() if record and record.domain}
    kinds = {record.accelerators for record in records.values() if record and record.domain and record.accelerators}
    silent = {
        host
        for host, record in records.items()
        if host not in told and (record is None or not record.domain_known or record.accelerators in kinds)
    }
    return DomainReports(silent, told)


def next_layout(
    topology: Topology, placements: Placements, reports: DomainReports, past: Past, version: Version | None
) -> Successor:
    basis, draft = _basis(topology, placements, reports, past)
    layout = lay_out(topology, placements, basis, version, reports.silent)
    if isinstance(layout, BlockLayout) and basis is not past.latest:
        layout = replace(layout, moves=_moves_since(past.latest, layout, placements, topology))
    return Successor(layout, draft)


def _moves_since(
    latest: Layout | None, new: BlockLayout, placements: Placements, topology: Topology
) -> tuple[Move, ...]:
    """``new`` has the moves since its basis, and people compare it with the file that they have."""
    moves = find_moves(latest, new, placements, topology.blocks) if isinstance(latest, BlockLayout) else ()
    explained = {host for move in new.moves for host in move.hosts}
    return tuple(
        each if topology.blocks.compact or explained.issuperset(each.hosts) else each._replace(reason=_WENT_BACK)
        for each in moves
    )


def _basis(
    topology: Topology, placements: Placements, reports: DomainReports, past: Past
) -> tuple[Layout | None, Draft | None]:
    if topology.kind in ("tree", "flat"):
        return past.latest, None
    if isinstance(past.latest, TreeLayout) and not any(place.domain for place in placements.values()):
        return past.latest, None
    if past.is_in_force:
        closest = past.memory.closest(seats_of(placements))
        return closest.layout if closest else past.latest, None
    basis, draft = (LayoutMemory() if topology.blocks.compact else past.memory).recall(placements, reports)
    if basis and not topology.blocks.block_sizes and sizes_proved_wrong(basis, placements):
        return LayoutMemory().recall(placements, reports)
    return basis, draft
