"""Tells which switches serve the same things, and so stand in for one another."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set

Neighbours = Mapping[str, Set[str]]
Plugs = Mapping[str, Mapping[str, int]]  # by host: its switches, each with the number of cables to it

_MOST_RAILS = 64  # a name on more switches than this, such as "ubuntu", is that of many hosts


class RailEvidence:
    """Which switches are rails of one group, going by the hosts that they share."""

    def __init__(self, plugs: Iterable[Iterable[str]]) -> None:
        self.hosts: Counter[str] = Counter()
        self._railed: Counter[str] = Counter()  # of those, the ones that have another switch too
        self.shared: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for switches, count in Counter(map(frozenset, plugs)).items():
            self.hosts.update(dict.fromkeys(switches, count))
            if 1 < len(switches) <= _MOST_RAILS:
                self._railed.update(dict.fromkeys(switches, count))
                for one, other in itertools.permutations(switches, 2):
                    self.shared[one][other] += count

    def rails_of(self, switch: str, share: float = 0.5) -> Iterator[str]:
        """It takes most of the hosts, so a stray cable or a management host ties nothing together."""
        for other, shared in self.shared[switch].items():
            fills_one = 2 * shared > min(self.hosts[switch], self.hosts[other])
            if fills_one and shared > share * max(self._railed[switch], self._railed[other]):
                yield other


def gather(seeds: Iterable[str], alike: Callable[[str], Iterable[str]]) -> list[frozenset[str]]:
    """Each seed in turn takes those like it that are still free. Likeness is not passed on, so nothing chains."""
    taken: set[str] = set()
    groups = []
    for seed in seeds:
        if seed not in taken:
            groups.append(frozenset({seed, *alike(seed)} - taken))
            taken |= groups[-1]
    return groups


def fold_layer(children: Mapping[str, Set[Hashable]]) -> list[frozenset[str]]:
    """Group the switches of an upper tier that have mostly the same children."""
    parents = defaultdict(list)
    for switch, below in children.items():
        for child in below:
            parents[child].append(switch)

    def alike(seed: str) -> list[str]:
        shared = Counter(switch for child in children[seed] for switch in parents[child])
        return [switch for switch, count in shared.items() if 2 * count > len(children[switch])]

    return gather(sorted(children, key=lambda switch: (-len(children[switch]), switch)), alike)


def connected_parts(switches: Iterable[str], neighbours: Neighbours) -> list[frozenset[str]]:
    def reach(seed: str) -> set[str]:
        reached: set[str] = set()
        edge = {seed}
        while edge:
            reached |= edge
            edge = {other for switch in edge for other in neighbours[switch]} - reached
        return reached

    return gather(sorted(switches), reach)
