"""Says which hosts a new block layout moves, and why."""

from __future__ import annotations

from collections import defaultdict

from ...model.layout import NO_SUB_DOMAIN, Block, BlockLayout, Move
from ...model.placement import Placement, Placements
from .options import BlockOptions


def find_moves(old: BlockLayout, new: BlockLayout, placements: Placements, options: BlockOptions) -> tuple[Move, ...]:
    was_at = {host: index for index, block in reversed(list(enumerate(old.blocks))) for host in block.hosts}
    by_name = {block.name: block for block in new.blocks}
    moved = defaultdict(list)
    for index, block in enumerate(new.blocks):
        for host in block.hosts:
            if host not in was_at:
                continue
            source = old.blocks[was_at[host]]
            # Without placeholders positions always shift, which the layout has already said.
            if source.name == block.name and (was_at[host] == index or options.old_slurm):
                continue
            reason = (
                _own_reason(placements[host], source)
                or _common_reason(old, new, options)
                or _block_reason(source, block, by_name.get(source.name), old, new)
            )
            moved[source.name, block.name, reason].append(host)
    return tuple(Move(tuple(hosts), *details) for details, hosts in moved.items())


def _own_reason(place: Placement, source: Block) -> str | None:
    unchanged = place.domain == source.domain and (place.sub_domain or NO_SUB_DOMAIN) in source.units
    return None if unchanged or source.domain is None else "the domain or sub-domain changed"


def _common_reason(old: BlockLayout, new: BlockLayout, options: BlockOptions) -> str | None:
    if options.compact:
        return f"{options.spell('compact')} is set"
    if old.naming not in ("", new.naming):
        return "the naming of blocks changed"
    if old.planned_sizes and old.planned_sizes[0] != new.planned_sizes[0]:
        return f"the first block size changed from {old.planned_sizes[0]} to {new.planned_sizes[0]}"
    return None


def _block_reason(source: Block, target: Block, remains: Block | None, old: BlockLayout, new: BlockLayout) -> str:
    """``remains`` is what now bears the name of the block that the host left."""
    if source.name == target.name:
        if old.slot_width and old.slot_width != new.slot_width:
            return f"each domain's slot is now {new.slot_width} blocks wide, not {old.slot_width}"
        return f"each domain needs an aligned slot of {new.slot_width} blocks"
    if remains is not None and not set(source.hosts).isdisjoint(remains.hosts):
        if (remains.domain, remains.units) == (target.domain, target.units):
            return "the block held too many hosts"
        return "the unit can no longer share the block"
    if set(source.hosts).issuperset(target.hosts):
        return "the block's name is taken, or is not safe in Slurm's files"
    return "the unit now takes fewer blocks"
