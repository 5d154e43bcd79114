"""Which end of a cable is the lower one, and which hosts depend on it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence, Set

from .measured import Box, Measured
from .resolving import Wanted


class Reach:
    """The plan says what is behind a switch. The measurements add what the plan leaves out."""

    def __init__(self, wanted: Sequence[Wanted], measured: Measured, accepted: Set[str]) -> None:
        self._accepted = accepted
        self._neighbours: defaultdict[Box, set[Box]] = defaultdict(set)
        for cable in wanted:
            for near in cable.near.sockets:
                for far in cable.far.sockets:
                    self._join(near.box, far.box)
        self.planned = set(self._neighbours)
        for near, far in measured.peers.items():
            if near.box not in self.planned and near.box.kind != "switch":
                self._join(near.box, far.box)
        self._levels: dict[Box, int] = {}
        edge, level = {box for box in self._neighbours if box.kind != "switch"}, 0
        while edge:
            self._levels.update(dict.fromkeys(edge, level))
            edge, level = {other for box in edge for other in self._neighbours[box]} - self._levels.keys(), level + 1
        self._behind: dict[Box, set[str]] = {}

    def _join(self, one: Box, other: Box) -> None:
        self._neighbours[one].add(other)
        self._neighbours[other].add(one)

    def height(self, box: Box) -> tuple[int, int]:
        """A spine may have a host or two of its own, and is still above its leaves."""
        hosts = sum(other.kind != "switch" for other in self._neighbours[box]) if box.kind == "switch" else 0
        return self._level(box), -hosts

    def _level(self, box: Box) -> int:
        return self._levels.get(box, len(self._levels))

    def hosts_of(self, one: Box, other: Box) -> set[str]:
        """Those of the run that a cable between the two counts against."""
        lower, upper = sorted((one, other), key=self._level)
        if self._level(lower) == self._level(upper):
            return self._hosts_behind(lower) | self._hosts_behind(upper)
        # A spine with a host of its own has the level of its leaves, so the height tells what is below it.
        below = (box for box in self._neighbours[lower] if self.height(box) < self.height(lower))
        return self._hosts_behind(lower).union(*map(self._hosts_behind, below))

    def _hosts_behind(self, box: Box) -> set[str]:
        if box.kind != "switch":
            return {box.name} & self._accepted if box.kind == "host" else set()
        if box not in self._behind:
            below = (other for other in self._neighbours[box] if self._level(other) < self._level(box))
            self._behind[box] = {host for other in below for host in self._hosts_behind(other)}
        return self._behind[box]
