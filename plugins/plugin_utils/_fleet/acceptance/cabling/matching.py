"""Pairs each planned cable with the measured one that is meant to be it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from typing import NamedTuple

from .measured import Box, Measured, Socket
from .resolving import Seat, Wanted


class Laid(NamedTuple):
    """A planned cable, and where it is."""

    wanted: Wanted
    near: Socket
    far: Socket

    def from_its_right_end(self) -> Laid:
        """Turned round, if only its far end is where it should be."""
        wanted = self.wanted
        if wanted.near.takes(self.near) or not wanted.far.takes(self.far):
            return self
        return Laid(wanted._replace(near=wanted.far, far=wanted.near), self.far, self.near)


class Matching(NamedTuple):
    right: list[Laid]
    swapped: list[tuple[Laid, Laid]]  # each has its far end where the other's belongs
    misplaced: list[Laid]
    absent: list[Wanted]
    unplanned: list[tuple[Socket, Socket]]  # each from both of its ends


Finder = Callable[[Wanted], Iterator[Socket]]  # gives the near ends of the cables that may be the wanted one


def match_cables(wanted: Sequence[Wanted], measured: Measured) -> Matching:
    free = _FreeCables(measured, {cable.far.box for cable in wanted})
    # A cable that may be in many places must not take the only one of another.
    in_order = sorted(wanted, key=lambda cable: _latitude(cable.near) + _latitude(cable.far))
    right, left = free.take(in_order, free.as_planned)
    misplaced: list[Laid] = []
    for find in (free.in_its_near_port, free.between_its_devices, free.in_its_far_port, free.on_its_near_device):
        found, left = free.take(left, find)
        misplaced += found
    swapped, misplaced = _swaps(misplaced)
    return Matching(right, swapped, misplaced, left, list(free.peers.items()))


def _latitude(seat: Seat) -> int:
    return len(seat.sockets) if seat.is_exact else 1000


class _FreeCables:
    def __init__(self, measured: Measured, switches: Set[Box]) -> None:
        self._planned_switches = switches
        self.peers, self._sockets = dict(measured.peers), measured.sockets

    def take(self, wanted: Sequence[Wanted], find: Finder) -> tuple[list[Laid], list[Wanted]]:
        found, left = [], []
        for cable in wanted:
            if near := next(find(cable), None):
                far = self.peers.pop(near)
                del self.peers[far]
                found.append(Laid(cable, near, far))
            else:
                left.append(cable)
        return found, left

    def _in(self, seat: Seat) -> Iterator[Socket]:
        for socket in seat.sockets:
            yield from (each for each in ([socket] if socket.port else self._sockets[socket.box]) if each in self.peers)

    def as_planned(self, cable: Wanted) -> Iterator[Socket]:
        return (near for near in self._in(cable.near) if cable.far.takes(self.peers[near]))

    def in_its_near_port(self, cable: Wanted) -> Iterator[Socket]:
        """A host's cable in the port of an uplink is still the host's."""
        near_ends = self._in(cable.near) if cable.near.is_exact else ()
        is_uplink = cable.near.box.kind == cable.far.box.kind == "switch"
        return (near for near in near_ends if not is_uplink or self.peers[near].box.kind == "switch")

    def between_its_devices(self, cable: Wanted) -> Iterator[Socket]:
        near_ends = [each for each in self._sockets[cable.near.box] if each in self.peers]
        between = [each for each in near_ends if self.peers[each].box is cable.far.box]
        return iter(sorted(between, key=lambda each: not cable.far.takes(self.peers[each])))

    def in_its_far_port(self, cable: Wanted) -> Iterator[Socket]:
        """Only for an uplink. A host's cable that is missing does not become another host's."""
        far_ends = self._in(cable.far) if cable.far.is_exact and cable.near.box.kind == "switch" else ()
        return (self.peers[far] for far in far_ends if self.peers[far].box.kind == "switch")

    def on_its_near_device(self, cable: Wanted) -> Iterator[Socket]:
        """Where the plan names no port of a host, any cable that it has to spare to a switch of the plan."""
        is_open = cable.near.box.kind == "host" and not cable.near.planned.ports
        near_ends = self._in(cable.near) if is_open else ()
        return (near for near in near_ends if self.peers[near].box in self._planned_switches)


def _swaps(misplaced: Sequence[Laid]) -> tuple[list[tuple[Laid, Laid]], list[Laid]]:
    """A swap on one host is looked for first, since it is the easier one to make."""
    anchored = [each for each in map(Laid.from_its_right_end, misplaced) if each.wanted.near.takes(each.near)]
    by_far_end: defaultdict[Socket, list[Laid]] = defaultdict(list)
    for each in anchored:
        by_far_end[each.far].append(each)
        by_far_end[Socket(each.far.box, "")].append(each)
    swaps, taken = [], set()
    for is_local in (True, False):
        for one in anchored:
            for other in (each for socket in one.wanted.far.sockets for each in by_far_end[socket]):
                is_free = one.near not in taken and other.near not in taken and one is not other
                if is_free and other.wanted.far.takes(one.far) and (one.near.box is other.near.box or not is_local):
                    swaps.append((one, other))
                    taken |= {one.near, one.far, other.near, other.far}
    return swaps, [each for each in misplaced if each.near not in taken]
