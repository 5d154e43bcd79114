"""Holds any number of events in bounded memory: the latest of each sort one by one, and the earlier ones as counts."""

from __future__ import annotations

from collections import Counter
from operator import attrgetter
from typing import Iterable, Sequence

from ...model.readings.kernel import LogEvent

_MOST_KEPT = 1024
_MOST_WAITING = 8192
_HOUR = 3600  # the longest time over which a check takes a rate

_sort = attrgetter("kind", "code", "detail", "address", "name", "port", "witness")
_line = attrgetter("witness", "stamp", "text")


class Tally:
    """Joins what the logs hold with what they have forgotten since an earlier round."""

    def __init__(self, remembered: Sequence[LogEvent]) -> None:
        self._remembered = remembered
        self._lines = {_line(event): event for event in remembered}
        self._known: Counter[object] = Counter()
        for event in remembered:
            self._known[_sort(event)] += event.times
        self._logged: Counter[object] = Counter()
        self._still_logged: Counter[object] = Counter()
        self._events: list[LogEvent] = []

    def add(self, event: LogEvent) -> None:
        """A log forgets its oldest lines first. So up to a line that was seen before, all of its sort were seen."""
        if self._known and (sort := _sort(event)) in self._known:
            self._logged[sort] += 1
            if before := self._lines.get(_line(event)):
                self._still_logged[sort] = self._logged[sort]
                if self._logged[sort] <= self._known[sort] or event.stamp:
                    event = event._replace(age=max(event.age, before.age), known_for=before.known_for)
        self._events.append(event)
        if len(self._events) > _MOST_WAITING:
            self._events = condensed(self._events)

    def events(self) -> tuple[LogEvent, ...]:
        gone = self._known - self._still_logged
        forgotten = []
        for event in self._remembered:
            if count := min(event.times, gone[_sort(event)]):
                gone[_sort(event)] -= count
                forgotten.append(event._replace(times=count))
        return (*forgotten, *self._events)


def condensed(events: Sequence[LogEvent]) -> list[LogEvent]:
    """Only the commonest sorts lose detail, so that a flood of harmless events can't push out a fault."""
    kept = list(events)
    for seconds in (60, 600, _HOUR):
        if len(kept) <= _MOST_KEPT:
            return kept
        kept = _folded(kept, seconds)
    return _of_fewer_devices(kept)


def _folded(events: Sequence[LogEvent], seconds: int) -> list[LogEvent]:
    """Beyond a sort's share, the last event of each span of time stands for all in it."""
    sorts = list(map(_sort, events))
    later = Counter(sorts)
    share = _fair_share(later.values(), _MOST_KEPT // 2)
    counts: dict[object, int] = {}
    last: dict[object, int] = {}
    for place, (sort, event) in enumerate(zip(sorts, events)):
        later[sort] -= 1
        group = place if later[sort] < share else (sort, event.during_boot, min(event.age, _HOUR) // seconds)
        counts[group] = counts.get(group, 0) + event.times
        last[group] = place
    return [events[last[group]]._replace(times=counts[group]) for group in sorted(last, key=last.__getitem__)]


def _fair_share(sizes: Iterable[int], room: int) -> int:
    """What the small leave of the room is divided among the large."""
    waiting = sorted(sizes, reverse=True)
    while len(waiting) > 1 and waiting[-1] * len(waiting) <= room:
        room -= waiting.pop()
    return max(1, room // len(waiting))


def _of_fewer_devices(events: Sequence[LogEvent]) -> list[LogEvent]:
    """Where one error comes from hundreds of devices, the latest of them must do."""
    seen: Counter[object] = Counter()
    ranked = []
    for place, event in reversed(list(enumerate(events))):
        seen[event.kind, event.code, event.detail] += 1
        ranked.append((seen[event.kind, event.code, event.detail], place))
    return [events[place] for place in sorted(place for __, place in sorted(ranked)[:_MOST_KEPT])]
