"""Follows a plan's cables through its patch panels, which no measurement sees."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .plan_columns import looks_like_a_host_port
from .planned import PlannedCable, PlannedEnd
from .port_names import port_name

_PANEL = re.compile(r"patch|panel|cassette|(?<![a-z])(pp|odf)(?![a-z])", re.IGNORECASE)
_FACE = re.compile(r"front|rear|back|^(?:fp?|rp?)(?=[ _-]?[0-9]+$)", re.IGNORECASE)
_SAYS_FACE = re.compile(r"front|rear", re.IGNORECASE)


class _Landing(NamedTuple):
    """A cable's end in a panel."""

    cable: int
    side: int
    position: object  # the same on both faces
    is_rear: bool


class Traced(NamedTuple):
    cables: list[PlannedCable]
    dead_ends: list[PlannedCable]  # from a device to the panel where the trail is lost


def is_panel(end: PlannedEnd) -> bool:
    if end.kind:
        return bool(_SAYS_FACE.search(end.kind))
    if end.is_host or any(map(looks_like_a_host_port, end.ports)):  # a host may be called pp1 or dispatch1
        return False
    return any(map(_PANEL.search, end.devices)) or any(map(_SAYS_FACE.search, end.ports))


def through_panels(cables: Sequence[PlannedCable]) -> Traced:
    panels = _Panels(cables)
    traced, reached = Traced([], []), set()
    for number, cable in enumerate(cables):
        sides = [side for side, end in enumerate(cable.ends) if not panels.has(end)]
        if len(sides) == 2:
            traced.cables.append(cable)
        elif sides and number not in reached:
            start = cable.ends[sides[0]]
            last, side = panels.follow(number, 1 - sides[0])
            end = cables[last].ends[side]
            reached.add(last)
            (traced.dead_ends if panels.has(end) else traced.cables).append(cable._replace(ends=(start, end)))
    return traced


class _Panels:
    def __init__(self, cables: Sequence[PlannedCable]) -> None:
        self._cables = cables
        ends = {end for cable in cables for end in cable.ends}
        self._landings: dict[str, list[_Landing]] = {_name(end): [] for end in ends if is_panel(end)}
        self._at: defaultdict[tuple[str, object], list[_Landing]] = defaultdict(list)
        for name, landing in self._all_landings():
            self._landings[name].append(landing)
            self._at[name, landing.position].append(landing)

    def has(self, end: PlannedEnd) -> bool:
        return _name(end) in self._landings

    def _all_landings(self) -> Iterator[tuple[str, _Landing]]:
        for number, cable in enumerate(self._cables):
            for side, end in enumerate(cable.ends):
                if self.has(end) and end.is_exact:
                    yield _name(end), _landing(number, side, end)

    def follow(self, cable: int, side: int) -> tuple[int, int]:
        """The cable and the side at which the path ends."""
        strands: list[object] = []  # the front ports by which it entered trunks
        passed = {cable}
        while self.has(end := self._cables[cable].ends[side]) and end.is_exact:
            onward = self._onward(_name(end), _landing(cable, side, end), strands)
            if len(onward) != 1 or onward[0].cable in passed:
                break
            cable, side = onward[0].cable, 1 - onward[0].side
            passed.add(cable)
        return cable, side

    def _onward(self, panel: str, arrival: _Landing, strands: list[object]) -> list[_Landing]:
        """A front port leads to the rear port of its number, or to the one trunk that all the front ports share."""
        rears = [each for each in self._landings[panel] if each.is_rear]
        is_trunk = len(rears) == 1 and self.has(self._cables[rears[0].cable].ends[1 - rears[0].side])
        if is_trunk and not arrival.is_rear:
            strands.append(arrival.position)
            return rears
        position = strands.pop() if is_trunk and strands else arrival.position
        return [each for each in self._at[panel, position] if each != arrival]


def _name(end: PlannedEnd) -> str:
    return end.devices[0].casefold()


def _landing(cable: int, side: int, end: PlannedEnd) -> _Landing:
    face = _SAYS_FACE.search(end.kind) or _FACE.search(end.ports[0])
    name = port_name(_FACE.sub("", end.ports[0]).replace("()", "").strip(" _-/"))
    return _Landing(cable, side, name.numbers or name, face is not None and face[0][0] not in "fF")
