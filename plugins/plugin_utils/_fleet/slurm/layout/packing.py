"""Decides which hosts share a block."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...inputs.block_sizes import blocks_for
from ...inputs.hostlist import in_order
from .cells import Cell
from .units import Units

Party = tuple[str, ...]  # units that are packed together: one, unless small ones are combined


class Packer(NamedTuple):
    base: int
    spare_hosts: int
    combine_units: bool

    def count_blocks(self, units: Units) -> int:
        """How many blocks a new domain takes."""
        parties = self._parties(units, ())
        return sum(self._blocks_for(sum(len(units[unit]) for unit in party)) for party in parties)

    def pack(self, domain: str, units: Units, inherited: Sequence[Cell]) -> list[Cell]:
        """A domain's cells in the order of its units, followed by the inherited ones that are now empty."""
        parties = self._parties(units, inherited)
        party_of = {unit: party for party in parties for unit in party}
        claims: defaultdict[Party | None, list[Cell]] = defaultdict(list)
        for cell in inherited:
            heir = next(iter(_stayers(cell, units)), None)
            claims[None if heir is None else party_of[heir]].append(cell)

        cells = []
        for party in parties:
            hosts = units[party[0]] if len(party) == 1 else in_order([host for unit in party for host in units[unit]])
            cells += self._fill(domain, party, hosts, claims[party])
        in_use = {cell.old_index for cell in cells}
        return cells + [replace(cell, hosts=[]) for cell in inherited if cell.old_index not in in_use]

    def _blocks_for(self, hosts: int) -> int:
        return max(1, blocks_for(hosts - self.spare_hosts, self.base))

    def _parties(self, units: Units, inherited: Sequence[Cell]) -> list[Party]:
        if not self.combine_units:
            return [(unit,) for unit in units]
        waiting = {unit: len(hosts) for unit, hosts in units.items() if len(hosts) < self.base}
        parties = [[unit] for unit in units if unit not in waiting]

        def admit(party: list[str], candidates: Sequence[str]) -> list[str]:
            room = self.base - sum(len(units[unit]) for unit in party)
            for unit in candidates:
                if unit in waiting and waiting[unit] <= room:
                    room -= waiting.pop(unit)
                    party.append(unit)
            return party

        # Units that shared a block go on sharing it, as far as they fit. Then each block looks at all that wait.
        settled = [admit([], _stayers(cell, units)) for cell in inherited if cell.hosts]
        parties += [admit(party, list(waiting)) for party in settled if party]
        while waiting:
            parties.append(admit([], list(waiting)))
        rank = {unit: index for index, unit in enumerate(units)}.__getitem__
        return sorted((tuple(sorted(party, key=rank)) for party in parties), key=lambda party: rank(party[0]))

    def _fill(self, domain: str, party: Party, hosts: list[str], claimed: Sequence[Cell]) -> list[Cell]:
        """Spread a party's hosts over as few blocks as hold them, and move as few as possible."""
        count = self._blocks_for(len(hosts))
        cells = self._keep(party, hosts, claimed, count) if claimed else []
        seated = {host for cell in cells for host in cell.hosts}
        waiting = [host for host in hosts if host not in seated] if seated else hosts
        cells += [Cell(domain, party, []) for __ in range(count - len(cells))]

        start = 0
        for cell in cells:
            end = len(waiting) if cell is cells[-1] else start + max(0, self.base - len(cell.hosts))
            cell.hosts = in_order(cell.hosts + waiting[start:end])
            start = end
        return cells

    def _keep(self, party: Party, hosts: list[str], claimed: Sequence[Cell], count: int) -> list[Cell]:
        """The fullest ``count`` of a party's earlier cells, without the hosts that they have no room for."""
        own = set(hosts)
        cells = [replace(cell, units=party, hosts=[host for host in cell.hosts if host in own]) for cell in claimed]
        fullest = {cell.old_index for cell in sorted(cells, key=lambda cell: -len(cell.hosts))[:count]}
        cells = [cell for cell in cells if cell.old_index in fullest]
        # Spare hosts stay in a block only while the party's other blocks are left enough to fill them.
        spare = max(0, len(hosts) - count * self.base)
        for cell in cells:
            del cell.hosts[self.base + spare :]
            spare -= max(0, len(cell.hosts) - self.base)
        return cells


def _stayers(cell: Cell, units: Units) -> list[str]:
    """A cell's units that still exist, starting with the one that has most hosts in it."""
    stayers = [unit for unit in cell.units if unit in units]
    if len(stayers) > 1:
        hosts = set(cell.hosts)
        stayers.sort(key=lambda unit: -len(hosts.intersection(units[unit])))
    return stayers
