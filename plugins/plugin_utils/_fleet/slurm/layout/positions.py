"""Gives every cell its position in the block list, which is all that Slurm groups blocks by."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence

from .....module_utils._node.base.errors import RackwiseError
from ...inputs.block_sizes import blocks_for, round_up, width_for, widths_of
from .cells import Cell
from .options import BlockOptions
from .slot import DomainPlan

MAX_BLOCKS = 1_000_000

Packed = Mapping[str, Sequence[Cell]]  # each domain's cells


def arrange(
    packed: Packed, sizes: Sequence[int], options: BlockOptions, old_width: int
) -> tuple[list[Cell | None], int]:
    """The block list, in which None is padding, and the slot width.

    New domains are placed in the order given. ``old_width`` is the earlier slot width, or 0 if unknown.
    """
    if len(sizes) == 1 and not options.domain_size and not options.slots:
        return _as_list(_without_slots(packed), 0, 1), 0

    widths = widths_of(sizes)
    packed = {domain: packed.get(domain, ()) for domain in (*options.slots, *packed)}
    plans = {domain: DomainPlan(cells, widths, options.slots.get(domain, ())) for domain, cells in packed.items()}
    old_width = old_width or _guess_width(packed, width_for(max(plan.count for plan in plans.values()), widths), widths)
    old_slots = _held_slots(packed, old_width) if old_width else {}
    width = _slot_width(plans, old_slots, old_width, sizes, options)
    slots = _assign_slots(packed, old_slots, list(options.slots))
    length = (max(slots.values()) + 1) * width
    if length > MAX_BLOCKS:
        raise RackwiseError(f"slots of {width:,} blocks make over {MAX_BLOCKS:,} blocks; lower the largest size")

    placed = {}
    for domain, slot in slots.items():
        kept = _kept_offsets(packed[domain], slot * old_width, min(width, old_width)) if domain in old_slots else {}
        placed.update({slot * width + offset: cell for offset, cell in plans[domain].arrange(width, kept).items()})
    return _as_list(placed, length, widths[-1]), width


def _as_list(placed: Mapping[int, Cell], least: int, top_width: int) -> list[Cell | None]:
    return [placed.get(index) for index in range(round_up(max(least, max(placed) + 1), top_width))]


def _without_slots(packed: Packed) -> dict[int, Cell]:
    cells = [cell for domain_cells in packed.values() for cell in domain_cells]
    placed = {cell.old_index: cell for cell in cells if cell.old_index is not None}
    free = (index for index in itertools.count() if index not in placed)
    return placed | {next(free): cell for cell in cells if cell.old_index is None}


def _old_indexes(cells: Sequence[Cell]) -> list[int]:
    """Where a domain was: where its hosts were, or else where it was expected."""
    indexes = [cell.old_index for cell in cells if cell.hosts and cell.old_index is not None]
    return indexes or [cell.old_index for cell in cells if cell.old_index is not None]


def _held_slots(packed: Packed, width: int) -> dict[str, int]:
    """The slot of each domain that lay within one. A domain with hosts comes before one that is away."""
    holders: dict[int, str] = {}
    for domain in sorted(packed, key=lambda domain: not any(cell.hosts for cell in packed[domain])):
        slots = {index // width for index in _old_indexes(packed[domain])}
        if len(slots) == 1:
            holders.setdefault(slots.pop(), domain)
    return {domain: slot for slot, domain in holders.items()}


def _guess_width(packed: Packed, least: int, widths: Sequence[int]) -> int:
    """The narrowest width at which an earlier list has a slot for each domain, or 0 if there is none."""
    seated = {domain: cells for domain, cells in packed.items() if _old_indexes(cells)}
    candidates = [least, *(width for width in widths if width > least)] if seated else []
    return next((width for width in candidates if len(_held_slots(seated, width)) == len(seated)), 0)


def _slot_width(
    plans: Mapping[str, DomainPlan],
    old_slots: Mapping[str, int],
    old_width: int,
    sizes: Sequence[int],
    options: BlockOptions,
) -> int:
    if options.domain_size:
        width = blocks_for(options.domain_size, sizes[0])
        domain, plan = max(plans.items(), key=lambda item: item[1].count)
        if plan.count > width:
            raise RackwiseError(
                f"{options.spell('domain_size')} is {options.domain_size}, but domain {domain} takes "
                f"{plan.count} blocks of {sizes[0]}, so it needs at least {plan.count * sizes[0]}"
            )
        return width
    needed = max(plan.extent(is_new=domain not in old_slots) for domain, plan in plans.items())
    return width_for(max(needed, old_width), widths_of(sizes))


def _assign_slots(packed: Packed, old_slots: Mapping[str, int], declared: Sequence[str]) -> dict[str, int]:
    """Each domain's earlier slot, or else its declared one, or else the first that is free."""
    slots = dict(old_slots)
    taken = set(slots.values())
    slots.update((domain, slot) for slot, domain in enumerate(declared) if domain not in slots and slot not in taken)
    taken = set(slots.values())
    free = (slot for slot in itertools.count() if slot not in taken)
    for domain in in_old_order(packed):
        if domain not in slots and any(cell.hosts for cell in packed[domain]):
            slots[domain] = next(free)
    return slots


def in_old_order(packed: Packed) -> list[str]:
    """Domains as they followed each other before, and then the new ones."""
    return sorted(packed, key=lambda domain: min(_old_indexes(packed[domain]), default=MAX_BLOCKS))


def _kept_offsets(cells: Sequence[Cell], start: int, width: int) -> dict[int, Cell]:
    offsets = ((cell.old_index - start, cell) for cell in cells if cell.old_index is not None)
    return {offset: cell for offset, cell in offsets if 0 <= offset < width}
