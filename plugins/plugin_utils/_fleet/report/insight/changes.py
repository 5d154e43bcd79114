"""What was added, lost, moved or swapped, across the fleet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from .....module_utils._node.base.ordering import natural_key
from ...model.components import Component, Event
from ...state.changes import Entry, load_changes
from ...state.folder import State


class HardwareChange(NamedTuple):
    time: datetime
    host: str
    event: Event
    part: str  # such as "GPU 0000:13:00.0"
    serial: str | None
    detail: str  # such as "in place of 123" or "from n7, GPU 0000:2b:00.0"
    origin: str | None = None  # the host that a moved part came from
    uuid: str | None = None
    replaced: str | None = None  # the serial of the part whose place it took, failing that its UUID
    replaced_uuid: str | None = None


class _Passage(NamedTuple):
    """A component that came to a place, or left it."""

    time: datetime
    is_arrival: bool
    host: str
    component: Component

    @property
    def place(self) -> tuple[str, str]:
        return self.host, self.component.label


def changes_since(
    state: State, hosts: Iterable[str], since: datetime, serials: Mapping[str, str] | None = None
) -> list[HardwareChange]:
    """The latest first. A move is found only if both its hosts are among these. ``serials`` go by UUID."""
    entries = _with_serials([(host, entry) for host in hosts for entry in load_changes(state, host)], serials or {})
    origins = {arrival: departure for trail in _trails(entries) for arrival, departure in _moves(trail)}
    moved = set(origins.values())
    changes = []
    for host, (time, event, before, after) in entries:
        gone = before if event == "swapped" else None
        others = (after and after.uuid, gone and gone.identity, gone and gone.uuid)
        if after and (origin := origins.get(_Passage(time, True, host, after))):
            detail = f"from {origin.host}, {origin.component.label}" + (f", {_replacing(before)}" if before else "")
            serial = after.serial or origin.component.identity
            latest = max(time, origin.time)
            changes.append(HardwareChange(latest, host, "moved", after.label, serial, detail, origin.host, *others))
        elif after:
            detail = _detail(event, before, after)
            changes.append(HardwareChange(time, host, event, after.label, after.identity, detail, None, *others))
        elif before and _Passage(time, False, host, before) not in moved:
            detail = before.product or ""
            changes.append(HardwareChange(time, host, event, before.label, before.identity, detail, uuid=before.uuid))
    recent = (change for change in changes if change.time >= since)
    return sorted(recent, key=lambda each: (-each.time.timestamp(), natural_key(each.host), each.part))


def _with_serials(entries: Sequence[tuple[str, Entry]], known: Mapping[str, str]) -> list[tuple[str, Entry]]:
    """A part that was known only by its UUID may have told its serial on another host."""
    parts = (part for __, entry in entries for part in (entry.before, entry.after) if part)
    serials = {**known, **{part.uuid: part.serial for part in parts if part.uuid and part.serial}}

    def named(part: Component | None) -> Component | None:
        return part._replace(serial=serials[part.uuid]) if part and not part.serial and part.uuid in serials else part

    return [(host, each._replace(before=named(each.before), after=named(each.after))) for host, each in entries]


def _detail(event: Event, before: Component | None, after: Component) -> str:
    if before is None:
        return after.product or ""
    if event == "swapped":
        return _replacing(before)
    return f"{'firmware' if after.slot else 'version'} {before.version} to {after.version}"


def _replacing(before: Component) -> str:
    return f"in place of {before.identity or before.product or before.model}"


def _trails(entries: Iterable[tuple[str, Entry]]) -> Iterable[list[_Passage]]:
    """Each component's passages, in order of time."""
    passages = [
        _Passage(entry.time, is_arrival, host, component)
        for host, entry in entries
        for is_arrival, component in ((False, entry.before), (True, entry.after))
        if entry.event != "changed" and component and component.identity
    ]
    trails = defaultdict(list)
    for passage in sorted(passages, key=lambda each: (each.time, each.is_arrival, each.place)):
        component = passage.component
        trails[component.kind, component.identity].append(passage)
    return trails.values()


def _moves(trail: Sequence[_Passage]) -> Iterator[tuple[_Passage, _Passage]]:
    """Arrivals, each with the departure from another place that it goes with. A card's dies share one trail."""
    departed: dict[tuple[str, str], _Passage] = {}
    unexplained: list[_Passage] = []
    arrived: dict[tuple[str, str], datetime] = {}
    for passage in trail:
        if passage.is_arrival:
            arrived[passage.place] = passage.time
            if passage.place in departed:  # it came back
                del departed[passage.place]
            elif departed:
                yield passage, departed.pop(next(iter(departed)))
            else:
                unexplained.append(passage)
            continue
        # The new host may have been asked before the old one, which then had it since before that.
        held_since = arrived.get(passage.place)
        early = next((each for each in unexplained if held_since is None or held_since < each.time), None)
        if early:
            unexplained.remove(early)
            yield early, passage
        else:
            departed[passage.place] = passage
