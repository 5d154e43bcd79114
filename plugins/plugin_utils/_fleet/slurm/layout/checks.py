"""The last look at a layout before it becomes a file. Layouts can be stored, edited or read from anybody's file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter

from .....module_utils._node.base.errors import RackwiseError
from ...inputs.block_sizes import check_sizes
from ...inputs.hostlist import abridge
from ...model.layout import BlockLayout, TreeLayout, members
from .names import MAX_LENGTH, is_writable


def check_layout(layout: BlockLayout | TreeLayout) -> None:
    """Refuse a layout that would stop Slurm, or that it would silently misread."""
    names = [member.name for member in members(layout)]
    hosts = [host for member in members(layout) for host in member.hosts]
    if not hosts:
        raise RackwiseError("the layout has no hosts")
    for name in names:
        if not is_writable(name):
            raise RackwiseError(f"{name!r} is not a safe name for Slurm, of at most {MAX_LENGTH} characters")
    _check_distinct(names, "names")
    _check_distinct(hosts, "hosts")
    if isinstance(layout, BlockLayout):
        check_sizes(layout.sizes, "the layout's sizes")
    else:
        _check_tree(layout)


def _check_distinct(items: Collection[str], what: str) -> None:
    if len(set(items)) < len(items):
        repeated = [item for item, count in Counter(items).items() if count > 1]
        raise RackwiseError(f"the layout lists these {what} more than once: {abridge(repeated)}")


def _check_tree(layout: TreeLayout) -> None:
    children = {switch.name: switch.children for switch in layout.switches}
    for switch in layout.switches:
        if switch.hosts and switch.children:
            raise RackwiseError(f"switch {switch.name} has both hosts and switches, which Slurm does not allow")
        if unknown := [child for child in switch.children if child not in children]:
            raise RackwiseError(f"switch {switch.name} has children that are not defined: {abridge(unknown)}")
    try:
        TopologicalSorter(children).prepare()
    except CycleError as error:
        raise RackwiseError(f"switches form a cycle: {abridge(set(error.args[1]))}") from None
