"""Names the blocks. A name follows a block's hosts, so it outlives a change of position."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence

from ...inputs.hostlist import abridge, in_order
from ...model.layout import NO_SUB_DOMAIN, Block, BlockLayout, unit_label
from ...model.placement import Placements
from .cells import Cell
from .names import NameBook, is_writable
from .options import BlockOptions

_POSITIONAL = re.compile(r"block[0-9]+")


def name_blocks(
    cells: Sequence[Cell | None], placements: Placements, options: BlockOptions, previous: BlockLayout | None
) -> tuple[tuple[Block, ...], list[str]]:
    """The finished blocks, and warnings about those that the options can't name."""
    if previous is not None and previous.naming not in ("", options.naming):
        previous = None  # the user has asked for other names
    implied, warnings = _implied_names(cells, placements, options) if options.block_names != "position" else ({}, [])
    book = NameBook()
    names: dict[int, str] = {}

    def offer(index: int, name: str | None) -> None:
        if name and index not in names and is_writable(name) and book.claim(name):
            names[index] = name

    # From the strongest claim on a name to the weakest.
    inherited = [(index, cell) for index, cell in enumerate(cells) if cell and previous]
    for index, cell in inherited:
        offer(index, cell.old_name if cell.hosts else None)
    names.update({index: book.claim_like(name) for index, name in implied.items() if index not in names})
    for index, cell in inherited:
        offer(index, cell.old_name)
    for index, block in enumerate(previous.blocks[: len(cells)] if previous else ()):
        offer(index, block.name if block.domain is None or _POSITIONAL.fullmatch(block.name) else None)
    for index in range(len(cells)):
        offer(index, _positional(index))
    spare = filter(book.claim, map(_positional, itertools.count()))
    return tuple(_block(names.get(index) or next(spare), cell) for index, cell in enumerate(cells)), warnings


def _block(name: str, cell: Cell | None) -> Block:
    return Block(name, tuple(cell.hosts), cell.domain, cell.units) if cell else Block(name)


def _positional(index: int) -> str:
    return f"block{index + 1:03}"


def _implied_names(
    cells: Sequence[Cell | None], placements: Placements, options: BlockOptions
) -> tuple[dict[int, str], list[str]]:
    """The name that its hosts give each block, by position. Combined units each give a part of it."""
    implied = {}
    warnings = []
    unmatched = []
    source = options.spell("block_name_pattern") if options.name_pattern else "their racks"
    fallback = "keeps its earlier name, or else is named by position"
    for index, cell in enumerate(cells):
        if cell is None or not cell.hosts:
            continue
        found, strangers = _names_by_unit(cell, placements, options)
        unmatched += strangers
        conflicts = {unit: names for unit, names in found.items() if len(names) > 1}
        warnings += [
            f"the hosts of {unit_label(cell.domain, unit)} imply several block names by {source} "
            f"({', '.join(in_order(names))}), so their block {fallback}"
            for unit, names in conflicts.items()
        ]
        if not conflicts and not strangers:
            implied[index] = "_".join(in_order(set().union(*found.values())))
    if unmatched:
        warnings.append(f"{source} does not match {abridge(unmatched)}; a block with such a host {fallback}")
    return implied, warnings


def _names_by_unit(cell: Cell, placements: Placements, options: BlockOptions) -> tuple[dict[str, set[str]], list[str]]:
    """The names that each unit's hosts imply, and the hosts that the pattern does not match."""
    found: defaultdict[str, set[str]] = defaultdict(set)
    unmatched = []
    for host in cell.hosts:
        place = placements[host]
        name = options.name_pattern.name_for(host) if options.name_pattern else place.rack
        if name:
            found[place.sub_domain or NO_SUB_DOMAIN].add(name)
        elif options.name_pattern:
            unmatched.append(host)
    if not options.name_pattern:
        found.update({unit: {unit or cell.domain} for unit in cell.units if unit not in found})
    return found, unmatched
