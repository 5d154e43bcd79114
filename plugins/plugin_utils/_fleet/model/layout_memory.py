"""The block layouts that a later one may build on, so that a run with the wrong hosts leaves no trace.

A run can't tell that it is a mistake. So a layout that has hosts which its successor lacks is kept, and each run builds
on the one that fits its hosts best.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from .layout import NO_SUB_DOMAIN, Block, BlockLayout, Unit
from .ledger import shares_most
from .placement import Placements

MOST_EARLIER = 8

Seat = tuple[str, str, str]  # a host, and its unit


def seats_of(placements: Placements) -> frozenset[Seat]:
    return frozenset(
        (host, place.domain, place.sub_domain or NO_SUB_DOMAIN) for host, place in placements.items() if place.domain
    )


def units_of(placements: Placements) -> set[Unit]:
    return {seat[1:] for seat in seats_of(placements)}


def _hosts(seats: Set[Seat]) -> frozenset[str]:
    return frozenset(seat[0] for seat in seats)


class DomainReports(NamedTuple):
    silent: Set[str] = frozenset()  # hosts that have reported no domain, and may yet
    told: Set[str] = frozenset()  # hosts that have reported one


class Draft(NamedTuple):
    """Marks a proposal that was made before some hosts had told their domain. It is made again when they do."""

    awaited: frozenset[str]
    basis: BlockLayout | None


@dataclass(frozen=True)
class Remembered:
    layout: BlockLayout
    draft: Draft | None = None
    # Hosts that have been given a place since, which going back to this layout might take from them.
    overtaken_by: frozenset[str] = frozenset()
    retired: frozenset[str] = frozenset()  # of the latest, which has them as long as the file that it describes does

    @cached_property
    def block_names(self) -> dict[Seat, str]:
        owned = ((block, block.domain) for block in self.layout.blocks if block.domain)
        return {
            (host, domain, unit): block.name for block, domain in owned for unit in block.units for host in block.hosts
        }

    @cached_property
    def seats(self) -> frozenset[Seat]:
        return frozenset(self.block_names)

    @cached_property
    def hosts(self) -> frozenset[str]:
        return frozenset(host for block in self.layout.blocks for host in block.hosts)

    def seated(self, seats: Set[Seat]) -> frozenset[str]:
        """The hosts that it has in the same unit."""
        return _hosts(self.seats.intersection(seats))

    def is_covered_by(self, other: Remembered) -> bool:
        return self.seated(other.seats) == _hosts(self.seats)

    def is_akin_to(self, seats: Set[Seat]) -> bool:
        """The same fleet, though its domains or its hosts may have been renamed."""
        return (
            not self.seats.isdisjoint(seats)
            or shares_most(self.hosts, _hosts(seats))
            or {seat[1] for seat in self.seats} == {seat[1] for seat in seats}
        )

    def is_disowned_by(self, other: Remembered) -> bool:
        """Whether a unit has none of its blocks left, as after compacting, or adopting a file."""
        shared = self.seats & other.seats
        kept = {seat[1:] for seat in shared if self.block_names[seat] == other.block_names[seat]}
        return self.layout.naming == other.layout.naming and any(seat[1:] not in kept for seat in shared)

    def is_at_odds_with(self, other: Remembered) -> bool:
        """Whether they arrange the same hosts differently. A file that was adopted does not record its units."""
        shared = _hosts(self.seats & other.seats) if other.seats else self.hosts & other.hosts
        return bool(shared) and _arrangement(self.layout, shared) != _arrangement(other.layout, shared)


def _arrangement(layout: BlockLayout, hosts: Set[str]) -> tuple[object, ...]:
    blocks = [(block.name, held) for block in layout.blocks if (held := hosts & set(block.hosts))]
    return layout.planned_sizes, layout.slot_width, layout.naming, blocks


class Recollection(NamedTuple):
    basis: BlockLayout | None
    draft: Draft | None  # what the layout that is built on it will be


@dataclass(frozen=True)
class LayoutMemory:
    latest: Remembered | None = None
    load_earlier: Callable[[], Sequence[Remembered]] = tuple  # which a settled run never needs

    @cached_property
    def layouts(self) -> tuple[Remembered, ...]:
        """The newest first."""
        return (*filter(None, [self.latest]), *self.load_earlier())

    def closest(self, seats: Set[Seat]) -> Remembered | None:
        return self.latest if self.latest and seats and seats <= self.latest.seats else _closest(self.layouts, seats)

    def recall(self, placements: Placements, reports: DomainReports) -> Recollection:
        """For a layout that Slurm does not have."""
        seats = seats_of(placements)
        last, hosts = self.closest(seats), _hosts(seats)
        awaited = {host for host in reports.silent if host in placements and host not in hosts}
        if last is None:
            return Recollection(None, _draft(awaited, None))
        if draft := last.draft:
            listed = last.hosts | draft.awaited
            has_grown, missing = not hosts <= listed, listed - placements.keys()
            late = {seat[1:] for seat in seats if seat[0] in draft.awaited and seat[0] in reports.told}
            # Once the fleet has changed, hosts that only fill their units' gaps are no reason to move the others.
            settled = {seat[1:] for seat in last.seats} if has_grown or missing else set()
            if late - settled:
                return Recollection(draft.basis, _draft(missing | _unmet(awaited, draft.basis), draft.basis))
            if not (has_grown or late) and last.seated(seats) == last.hosts:
                return Recollection(last.layout, draft._replace(awaited=draft.awaited | _unmet(awaited, last.layout)))
        # Without arrivals there is nothing that a second try would place otherwise.
        has_arrivals = not hosts <= last.hosts
        return Recollection(last.layout, _draft(_unmet(awaited, last.layout), last.layout) if has_arrivals else None)

    def keeping_all(self) -> tuple[Remembered, ...]:
        """The layouts that stay when the latest has no blocks."""
        return _bounded(self._without_retired())

    def after(self, new: Remembered, is_installed: bool) -> tuple[Remembered, ...]:
        """The layouts that are still worth keeping once ``new`` is the latest."""
        layouts = self._without_retired()
        kept = [each for each in layouts if not each.is_covered_by(new)]
        last = _closest(layouts, new.seats) if kept else None
        if last is None:
            return _bounded(kept)
        # Going back to a layout drops the later ones that were only parts of it.
        undone = [each for each in layouts[: layouts.index(last)] if each.is_covered_by(last)]
        kept = [each for each in kept if each not in undone]
        related = [each for each in kept if not each.seats.isdisjoint(last.seats)]
        is_partial_redraft = new.draft and not new.draft.awaited.isdisjoint(last.hosts)
        if last.is_disowned_by(new) and not is_partial_redraft:
            kept = [each for each in kept if each not in related]
        elif is_installed or (last.is_covered_by(new) and not new.draft):  # or the arrivals may be part of a mistake
            arrivals = new.hosts - last.seated(new.seats)
            kept = [_overtaken(each, arrivals, new) if each in related else each for each in kept]
        return _bounded(kept)

    def after_rollback(self, restored: Remembered) -> tuple[Remembered, ...]:
        """A layout that was undone must not come back for the sake of the hosts that it had added."""
        return _bounded([each for each in self.after(restored, True) if not each.is_at_odds_with(restored)])

    def units_only_of(self, hosts: Set[str]) -> set[Unit]:
        """A rack's fabric is often down before it is retired, and then only a layout knows where its hosts were."""
        seats = {seat for each in self._without_retired() for seat in each.seats}
        return {seat[1:] for seat in seats} - {seat[1:] for seat in seats if seat[0] not in hosts}

    def _without_retired(self) -> tuple[Remembered, ...]:
        return tuple(without(each, each.retired, set()) if each.retired else each for each in self.layouts)


def _closest(layouts: Sequence[Remembered], seats: Set[Seat]) -> Remembered | None:
    """The layout that has most of these hosts in their units, and the newest among equals."""
    hosts = _hosts(seats)
    akin = (each for each in layouts if each.is_akin_to(seats))
    usable = (each for each in akin if (each.overtaken_by & hosts) <= each.seated(seats))
    return max(usable, key=lambda each: len(each.seated(seats)), default=None)


def _bounded(layouts: Sequence[Remembered]) -> tuple[Remembered, ...]:
    """The fullest stay rather than the newest, so that a string of partial runs can't push the fleet's own out."""
    best = sorted(layouts, key=lambda each: (bool(each.overtaken_by), -len(each.hosts)))[:MOST_EARLIER]
    return tuple(each for each in layouts if any(each is kept for kept in best))


def _draft(awaited: Set[str], basis: BlockLayout | None) -> Draft | None:
    return Draft(frozenset(awaited), basis) if awaited else None


def _unmet(awaited: Set[str], layout: BlockLayout | None) -> frozenset[str]:
    """Those that the layout was not made with, nor knowingly without."""
    if layout is None or not awaited:
        return frozenset(awaited)
    return frozenset(awaited).difference(layout.left_out, *(block.hosts for block in layout.blocks))


def _overtaken(old: Remembered, arrivals: Set[str], new: Remembered) -> Remembered:
    return replace(old, overtaken_by=old.overtaken_by | (arrivals - old.seated(new.seats)))


def without(old: Remembered, hosts: Set[str], units: Set[Unit]) -> Remembered:
    """An earlier layout, as if these hosts and units had never been in it."""

    def rest(layout: BlockLayout) -> BlockLayout:
        blocks = (block._replace(hosts=tuple(h for h in block.hosts if h not in hosts)) for block in layout.blocks)
        left_out = tuple(host for host in layout.left_out if host not in hosts)
        return freeing(replace(layout, blocks=tuple(blocks), left_out=left_out), hosts, units)

    draft = old.draft and _draft(old.draft.awaited - hosts, old.draft.basis and rest(old.draft.basis))
    return Remembered(rest(old.layout), draft, old.overtaken_by - hosts)


def retiring(latest: Remembered, hosts: Set[str], units: Set[Unit]) -> Remembered:
    """The latest layout keeps the hosts, since it describes a file that still has them."""
    retired = latest.retired | (latest.hosts & hosts)
    return Remembered(freeing(latest.layout, retired, units), without(latest, hosts, units).draft, retired=retired)


def freeing(layout: BlockLayout, hosts: Set[str], units: Set[Unit]) -> BlockLayout:
    """The blocks of these units are no longer held for them, if they have no other hosts than these."""
    in_use = (block for block in layout.blocks if any(host not in hosts for host in block.hosts))
    free = units - {(block.domain, unit) for block in in_use for unit in block.units}

    def freed(block: Block) -> Block:
        staying = tuple(unit for unit in block.units if (block.domain, unit) not in free)
        return block._replace(units=staying) if staying else Block(block.name, block.hosts)

    return replace(layout, blocks=tuple(map(freed, layout.blocks)))
