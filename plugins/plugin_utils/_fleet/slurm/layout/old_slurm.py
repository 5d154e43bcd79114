"""The best layout for Slurm before 25.05, which dies on a block with fewer hosts than the first size.

Units stay apart and keep their names. The placeholders go, the first size drops to the smallest block, and a larger
size goes if without padding it would group the wrong blocks.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from ...inputs.block_sizes import widths_of
from ...inputs.hostlist import abridge
from ...model.layout import unit_label
from .cells import Cell
from .options import BlockOptions
from .positions import Packed, arrange, in_old_order


def compromise(
    packed: Packed, planned: Sequence[int], options: BlockOptions
) -> tuple[list[Cell], tuple[int, ...], list[str]]:
    """The cells that have hosts, their sizes, and what is given up of what a newer Slurm would be given."""
    declared_first = {domain: packed[domain] for domain in (*options.slots, *packed) if domain in packed}
    cells = [cell for domain in in_old_order(declared_first) for cell in packed[domain] if cell.hosts]
    base = min(planned[0], *(len(cell.hosts) for cell in cells))
    widths = widths_of(planned)
    afresh = {domain: [replace(cell, old_index=None) for cell in own if cell.hosts] for domain, own in packed.items()}
    padded, slot_width = arrange(afresh, planned, options, old_width=0)
    sound = [width for width in widths if _is_sound(cells, width, slot_width)]

    given_up = []
    if len(padded) > len(cells):
        given_up.append("there are no empty blocks, so blocks change position when others leave or arrive")
    if base < planned[0]:
        given_up.append(
            f"the first block size is {base}, not {planned[0]}, and --segment can't exceed it, because of the "
            f"short blocks of {_labels([cell for cell in cells if len(cell.hosts) < planned[0]])}"
        )
    if oversized := [cell for cell in cells if len(cell.hosts) > planned[0] + options.spare_hosts]:
        given_up.append(f"hosts too few for a block of their own make larger blocks in {_labels(oversized)}")
    given_up += [
        f"block size {width * planned[0]} is left out, because without empty blocks its groups would cut across "
        "domains or sub-domains; jobs larger than a block may now do so"
        for width in widths
        if width not in sound
    ]
    return cells, tuple(base * width for width in sound), given_up


def _labels(cells: Sequence[Cell]) -> str:
    return abridge({unit_label(cell.domain, unit) for cell in cells for unit in cell.units})


def _is_sound(cells: Sequence[Cell], width: int, slot_width: int) -> bool:
    """Whether groups of ``width`` blocks follow the hardware, as they would have with slots."""
    domains = [cell.domain for cell in cells]
    if width <= slot_width and any(domain != domains[index - index % width] for index, domain in enumerate(domains)):
        return False
    return not _straddles(domains, width) and not _straddles([(cell.domain, cell.units) for cell in cells], width)


def _straddles(owners: Sequence[Hashable], width: int) -> bool:
    """Whether a boundary runs through an owner that would fit between two."""
    lengths = Counter(owners)
    return any(owners[at - 1] == owners[at] and lengths[owners[at]] <= width for at in range(width, len(owners), width))
