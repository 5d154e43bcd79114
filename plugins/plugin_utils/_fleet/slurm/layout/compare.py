"""Compares layouts: the one in force with a candidate, and a candidate with what Slurm has loaded."""

from __future__ import annotations

from collections.abc import Mapping, Set
from typing import NamedTuple

from ...inputs.block_sizes import widths_of
from ...inputs.hostlist import abridge, in_order
from ...model.layout import BlockLayout, Layout, TreeLayout, members


class Changes(NamedTuple):
    added: list[str]
    moved: list[str]  # to a block or switch of another name
    removed: list[str]


def homes(layout: Layout | None) -> dict[str, str]:
    """The block or switch of each host. Where a file lists a host twice, the first counts."""
    return {host: member.name for member in reversed(members(layout)) for host in member.hosts} if layout else {}


def hosts_in(layouts: Mapping[str, Layout]) -> set[str]:
    return {host for layout in layouts.values() for host in homes(layout)}


def compare_layouts(old: Layout | None, new: Layout) -> Changes:
    before, after = homes(old), homes(new)
    moved = [host for host, home in after.items() if before.get(host, home) != home]
    return Changes(in_order(after.keys() - before.keys()), in_order(moved), in_order(before.keys() - after.keys()))


def mismatches(wanted: Layout, loaded: Layout, among: Set[str] | None = None) -> list[str]:
    """How the layout from ``scontrol show topology`` differs from ours. Hosts not ``among`` these don't count."""
    if type(wanted) is not type(loaded):
        return ["Slurm has loaded another kind of topology"]
    missing, moved, extra = compare_layouts(loaded, wanted)
    extra = extra if among is None else [host for host in extra if host in among]
    differences = {"Slurm lacks": missing, "Slurm has elsewhere": moved, "Slurm still has": extra}
    found = [f"{what}: {abridge(hosts)}" for what, hosts in differences.items() if hosts]
    if isinstance(wanted, BlockLayout) and isinstance(loaded, BlockLayout):
        if [block.name for block in wanted.blocks] != [block.name for block in loaded.blocks]:
            found.append("Slurm has other blocks, or the same in another order")
        if not _same_sizes(wanted, loaded):
            found.append(f"Slurm has block sizes {','.join(map(str, loaded.sizes))}")
    if isinstance(wanted, TreeLayout) and isinstance(loaded, TreeLayout) and _links(wanted) != _links(loaded):
        found.append("Slurm has other switches, or other links between them")
    return found


def _same_sizes(wanted: BlockLayout, loaded: BlockLayout) -> bool:
    """Slurm shows a size only if the list is longer than one group of the size below. Before 24.11 it shows none."""
    if not wanted.sizes or not loaded.sizes:
        return True
    shown = 1 + sum(width < len(wanted.blocks) for width in widths_of(wanted.sizes))
    return loaded.sizes in (wanted.sizes, wanted.sizes[:shown])


def _links(layout: TreeLayout) -> dict[str, frozenset[str]]:
    return {switch.name: frozenset(switch.children) for switch in layout.switches}
