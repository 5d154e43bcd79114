"""Finds the switches of a new tree in a file that was adopted, so that they keep the names that the site knows."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from ...model.layout import TreeLayout
from .compare import homes
from .names import is_writable


def adopting_names(tree: TreeLayout) -> TreeLayout:
    return replace(tree, adopted={switch.name: switch.name for switch in tree.switches})


def inherited_names(tree: TreeLayout, previous: TreeLayout) -> dict[str, str]:
    """From our names to the adopted ones. That of a switch that is away is kept for its return."""
    wanted = set(previous.adopted.values())
    names: dict[str, str] = {}
    taken: set[str] = set()
    for ours, theirs in itertools.chain(_likeliest_first(tree, previous), previous.adopted.items()):
        if ours not in names and theirs not in taken and theirs in wanted and is_writable(theirs):
            names[ours] = theirs
            taken.add(theirs)
    return {ours: names[ours] for ours in sorted(names) if ours != names[ours]}


def _likeliest_first(new: TreeLayout, old: TreeLayout) -> list[tuple[str, str]]:
    """Pairs of switches that have most of their hosts in common. Only the hosts that both trees have count."""
    old_homes, new_parents, old_parents = homes(old), parents_in(new), parents_in(old)
    leaves = Counter((leaf, old_homes[host]) for host, leaf in homes(new).items() if host in old_homes)
    shared: Counter[tuple[str, str]] = Counter()
    new_sizes: Counter[str] = Counter()
    old_sizes: Counter[str] = Counter()
    levels_apart = {}
    for (new_leaf, old_leaf), count in leaves.items():
        new_path, old_path = path_from(new_leaf, new_parents), path_from(old_leaf, old_parents)
        new_sizes.update(dict.fromkeys(new_path, count))
        old_sizes.update(dict.fromkeys(old_path, count))
        for (level, ours), (old_level, theirs) in itertools.product(enumerate(new_path), enumerate(old_path)):
            if bool(level) == bool(old_level):  # a leaf stays a leaf
                shared[ours, theirs] += count
                levels_apart[ours, theirs] = abs(level - old_level)
    shares = {pair: count / max(new_sizes[pair[0]], old_sizes[pair[1]]) for pair, count in shared.items()}
    return sorted(
        (pair for pair in shares if shares[pair] > 0.5), key=lambda pair: (-shares[pair], levels_apart[pair], pair)
    )


def parents_in(tree: TreeLayout) -> dict[str, str]:
    return {child: switch.name for switch in tree.switches for child in switch.children}


def path_from(switch: str, parents: Mapping[str, str]) -> tuple[str, ...]:
    path = [switch]
    while (parent := parents.get(path[-1])) and parent not in path:
        path.append(parent)
    return tuple(path)
