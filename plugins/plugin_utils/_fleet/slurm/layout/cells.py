"""Blocks in the making, and those that an earlier layout hands down."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass

from ...model.layout import Block, BlockLayout, Unit
from .units import Domains


@dataclass(slots=True)
class Cell:
    """A block that belongs to units of one domain. One without hosts holds their place while they are away."""

    domain: str
    units: tuple[str, ...]
    hosts: list[str]
    old_name: str | None = None
    old_index: int | None = None


def inherit_cells(previous: BlockLayout, domains: Domains) -> dict[str, list[Cell]]:
    """Each domain's earlier blocks, holding only the hosts that still belong there."""
    unit_of = {
        host: (domain, unit) for domain, units in domains.items() for unit, hosts in units.items() for host in hosts
    }
    recorded: defaultdict[str | None, set[str]] = defaultdict(set)
    for block in previous.blocks:
        recorded[block.domain].update(block.units)

    cells = defaultdict(list)
    for index, block in enumerate(previous.blocks):
        # Popped, because Slurm lets a file list a host twice.
        present = {host: unit_of.pop(host) for host in block.hosts if host in unit_of}
        owners = [(block.domain, unit) for unit in block.units] if block.domain else []
        if not any(unit in domains.get(domain, ()) for domain, unit in owners):
            owners = _heirs(block, present, recorded, domains) or owners
        if owners:
            domain = owners[0][0]
            hosts = [host for host, unit in present.items() if unit in owners]
            cells[domain].append(Cell(domain, tuple(unit for __, unit in owners), hosts, block.name, index))
    return dict(cells)


def _heirs(
    block: Block, present: dict[str, Unit], recorded: dict[str | None, set[str]], domains: Domains
) -> list[Unit]:
    """The new units that a block's hosts are in now: its own were renamed, or a file did not record them."""
    heirs = [
        (domain, unit)
        for (domain, unit), __ in Counter(present.values()).most_common()
        if unit not in recorded.get(domain, ())
        and (domain == block.domain or (domain not in recorded and block.domain not in domains))
    ]
    return [heir for heir in heirs if heir[0] == heirs[0][0]]
