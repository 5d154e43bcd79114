"""Folds the switches of one fabric into a tree of groups."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .overlap import Neighbours, Plugs, RailEvidence, fold_layer, gather

_UPPER_NAME = re.compile(r"(?!.*leaf).*(spine|(?<![a-z])core)", re.IGNORECASE)


@dataclass(eq=False)
class Group:
    switches: frozenset[str]  # none, for the top that stands for links between equals
    level: int
    parent: Group | None = None

    def path(self) -> Iterator[Group]:
        group: Group | None = self
        while group:
            yield group
            group = group.parent


def group_hosts(
    plugs: Plugs, neighbours: Neighbours, names: Mapping[str, str], last_leaves: Mapping[str, str]
) -> dict[str, Group]:
    """Each host's nearest group. All of them lead to one top."""
    evidence = RailEvidence(plugs.values())
    rails = gather(sorted(evidence.hosts, key=lambda switch: (-evidence.hosts[switch], switch)), evidence.rails_of)
    group_of = _by_switch(_leaves(rails, evidence, neighbours, names))
    layer, seen = list(dict.fromkeys(group_of.values())), set(group_of)
    while layer:
        layer = _layer_above(layer, seen, neighbours)
        group_of.update(_by_switch(layer))
    for switches in rails:  # those with hosts that turned out to be above nothing
        group_of.update(_by_switch([Group(frozenset(each for each in switches if each not in group_of), 0)]))

    former: defaultdict[str | None, Counter[Group]] = defaultdict(Counter)  # where each last leaf's cables now go
    for host, cables in plugs.items():
        if host in last_leaves:
            former[last_leaves[host]].update(group_of[switch] for switch in cables)
    homes = {host: _home(cables, group_of, evidence, former[last_leaves.get(host)]) for host, cables in plugs.items()}
    _join_tops({[*home.path()][-1] for home in set(homes.values())}, group_of, neighbours)
    return homes


def _by_switch(groups: Iterable[Group]) -> dict[str, Group]:
    return {switch: group for group in groups for switch in group.switches}


def _leaves(
    rails: Sequence[frozenset[str]], evidence: RailEvidence, neighbours: Neighbours, names: Mapping[str, str]
) -> list[Group]:
    """Of the switches with hosts, those that are not spines. A spine has few hosts, and links leaves together."""

    def order(group: frozenset[str]) -> tuple[int, int, str]:
        return -sum(evidence.hosts[each] for each in group), max(len(neighbours[each]) for each in group), min(group)

    def is_above(switch: str, leaf: str) -> bool:
        return all(common in evidence.hosts for common in neighbours[switch] & neighbours[leaf])

    candidates = [group for group in rails if not all(_UPPER_NAME.match(names.get(each, "")) for each in group)]
    leaves: list[Group] = []
    settled: set[str] = set()
    for group in sorted(candidates or rails, key=order):
        if not all(sum(is_above(switch, leaf) for leaf in neighbours[switch] & settled) > 1 for switch in group):
            leaves.append(Group(group, 0))
            settled |= group
    return leaves


def _layer_above(layer: Sequence[Group], seen: set[str], neighbours: Neighbours) -> list[Group]:
    """Give the groups of a layer their parents, and add the switches that were considered to ``seen``."""
    uplinks = {group: [up for switch in group.switches for up in neighbours[switch] - seen] for group in layer}
    children = defaultdict(set)
    for group, switches in uplinks.items():
        for switch in switches:
            children[switch].add(group)
    seen.update(children)
    level = layer[0].level + 1

    def is_tier(switch: str) -> bool:
        """An empty leaf hangs under one group of spines, or beside its partner, and joins nothing."""
        if len(children[switch]) > 1:
            return True
        return level == 1 and not any(len(children.get(other, ())) > 1 for other in neighbours[switch])

    folded = fold_layer({switch: below for switch, below in children.items() if is_tier(switch)})
    upper = _by_switch(Group(switches, level) for switches in folded)
    for group, switches in uplinks.items():
        votes = Counter(upper[switch] for switch in switches if switch in upper)
        group.parent = min(votes, key=lambda parent: (-votes[parent], min(parent.switches)), default=None)
    return list(dict.fromkeys(group.parent for group in layer if group.parent))


def _home(
    switches: Mapping[str, int], group_of: Mapping[str, Group], evidence: RailEvidence, former: Counter[Group]
) -> Group:
    """The group with most of a host's links; among equals the lowest, that of its former neighbours, the smallest."""
    votes: defaultdict[Group, int] = defaultdict(int)
    for switch, cables in switches.items():
        votes[group_of[switch]] += cables
    if len(votes) == 1:
        return next(iter(votes))

    def order(group: Group) -> tuple[int, int, int, int, str]:
        size = max(evidence.hosts[each] for each in group.switches)
        return -votes[group], group.level, -former[group], size, min(group.switches)

    return min(votes, key=order)


def _join_tops(tops: set[Group], group_of: Mapping[str, Group], neighbours: Neighbours) -> None:
    """The fabric is connected, so it has one top, even where no tier of switches spans it."""
    level = max(top.level for top in tops)
    highest = {top for top in tops if top.level == level}
    if len(highest) == 1:
        [root] = highest
    elif level == 0 or _are_linked(highest, group_of, neighbours):
        root = Group(frozenset(), level + 1)
    else:  # spines that each reach only some of the leaves
        root = Group(frozenset(switch for top in highest for switch in top.switches), level)
        for group in set(group_of.values()):
            if group.parent in highest:
                group.parent = root
    for top in tops - {root}:
        top.parent = root


def _are_linked(tops: set[Group], group_of: Mapping[str, Group], neighbours: Neighbours) -> bool:
    """Whether any of them reaches another by a way that leads through no lower tier."""
    return any(
        other not in group_of or group_of[other] in tops
        for top in tops
        for switch in top.switches
        for other in neighbours[switch] - top.switches
    )
