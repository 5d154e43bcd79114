"""Lays out hosts as Slurm blocks: sizes, then packing, then positions, then names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from .....module_utils._node.base.errors import RackwiseError
from ...inputs.block_sizes import covering_size, width_for, widths_of
from ...inputs.hostlist import abridge
from ...model.layout import NO_SUB_DOMAIN, BlockLayout
from ...model.placement import Placements
from .block_names import name_blocks
from .cells import Cell, inherit_cells
from .inference import infer_sizes, outgrown_by
from .moves import find_moves
from .old_slurm import compromise
from .options import BlockOptions
from .packing import Packer
from .positions import arrange
from .refusals import count_refused, refused_job_sizes
from .units import Domains, sort_into_domains, with_rack_mates


def block_layout(
    placements: Placements, options: BlockOptions, previous: BlockLayout | None = None, silent: Set[str] = frozenset()
) -> BlockLayout:
    """Put every host that has a domain in one block, and leave it where ``previous`` has it if that can be done.

    The ``silent`` hosts have yet to tell their domain, and count towards the size of their rack.
    """
    if options.slurm_version and not options.has_blocks:
        year, month = options.slurm_version
        raise RackwiseError(
            f"blocks need Slurm 24.05 or later, and the layout is for {year}.{month:02}, which would not start with "
            f"BlockSizes in its file; use a tree, or upgrade Slurm and any {options.spell('slurm_version')}"
        )
    domains, left_out = sort_into_domains(placements)
    if not domains:
        raise RackwiseError("no host has an accelerator domain, so there are no blocks; give domains, or use a tree")

    basis = None if options.compact else previous
    planned = options.block_sizes or infer_sizes(with_rack_mates(domains, placements, silent), options, basis)
    # For old Slurm all the hosts of a short last block are spare.
    packer = Packer(planned[0], planned[0] - 1 if options.old_slurm else options.spare_hosts, options.combine_units)
    inherited = inherit_cells(basis, domains) if basis else {}
    packed = {name: packer.pack(name, domains.get(name, {}), inherited.get(name, ())) for name in domains | inherited}

    cells: Sequence[Cell | None]
    if options.old_slurm:
        cells, sizes, given_up = compromise(packed, planned, options)
        slot_width = 0
    else:
        cells, slot_width = arrange(packed, planned, options, basis.slot_width if basis else 0)
        sizes, given_up = planned, []
    if options.old_slurm or not options.block_sizes:
        cells, sizes = _cover(cells, sizes, pad=not options.old_slurm)

    blocks, name_warnings = name_blocks(cells, placements, options, basis)
    layout = BlockLayout(
        blocks=blocks,
        sizes=sizes,
        planned_sizes=planned,
        slot_width=slot_width,
        naming=options.naming,
        refused_job_sizes=refused_job_sizes(_host_counts(cells), sizes),
        given_up=tuple(f"for Slurm before 25.05, {loss}" for loss in given_up),
        left_out=tuple(left_out),
        warnings=(*_warnings(domains, left_out, planned, slot_width, options), *name_warnings),
    )
    return replace(layout, moves=find_moves(previous, layout, placements, options)) if previous else layout


def _host_counts(cells: Sequence[Cell | None]) -> list[int]:
    return [len(cell.hosts) if cell else 0 for cell in cells]


def _cover(
    cells: Sequence[Cell | None], sizes: tuple[int, ...], pad: bool
) -> tuple[Sequence[Cell | None], tuple[int, ...]]:
    """Add a size that holds the whole list, if Slurm then refuses fewer jobs."""
    cover = covering_size(sizes, len(cells))
    if cover is None or len(sizes) == 1:  # a single size sets no limit that another could lift
        return cells, sizes
    padded = [*cells, *[None] * (cover // sizes[0] - len(cells))] if pad else cells
    if count_refused(_host_counts(padded), (*sizes, cover)) < count_refused(_host_counts(cells), sizes):
        return padded, (*sizes, cover)
    return cells, sizes


def _warnings(
    domains: Domains, left_out: Sequence[str], sizes: Sequence[int], slot_width: int, options: BlockOptions
) -> Iterator[str]:
    if left_out:
        yield (
            f"hosts without a domain are in no block, so Slurm runs a job on them only together with other such "
            f"hosts: {abridge(left_out)}"
        )
    for domain, units in domains.items():
        if NO_SUB_DOMAIN in units and len(units) > 1:
            yield f"in domain {domain}, hosts without a sub-domain form one more unit: {abridge(units[NO_SUB_DOMAIN])}"
    if not options.block_sizes and (usual := outgrown_by(domains, sizes[0])):
        yield (
            f"the usual unit now has {usual} hosts and is split to keep the block size of {sizes[0]}; "
            f"{options.spell('compact')} would mend that, and move hosts"
        )
    widths = widths_of(sizes)
    if slot_width and width_for(slot_width, widths) % slot_width:
        yield (
            f"{options.spell('domain_size')} is {options.domain_size}, so domains may straddle the groups of a block "
            f"size; {width_for(slot_width, widths) * sizes[0]} would align them"
        )
