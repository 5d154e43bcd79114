"""Findings for the logged events whose meaning the table of messages gives."""

from __future__ import annotations

from typing import Iterable, Iterator

from ..base.ordering import grouped
from ..model.log.message import Meaning
from ..model.log.table import KINDS
from ..model.readings.kernel import LogEvent
from ..model.readings.node import Reading
from ..model.verdict import Entity, Finding
from .check import accelerator, cleared

_ASPECT = "log"


def judge_log(reading: Reading, check: str) -> Iterator[Finding]:
    """A log that can't be read gives nothing: the check has evidence of its own.

    A line without an address counts only if none of its kind has one.
    """
    placed = {event.kind for event in reading.kernel.events if event.address}
    telling = (event for event in reading.kernel.events if event.address or event.kind not in placed)
    for events in grouped(telling, lambda event: event.address).values():
        if own := events_for(check, events):
            device = device_of(reading, own[0])
            yield cleared(device, _ASPECT)
            for meaning in dict.fromkeys(filter(None, (meaning_for(check, each.kind) for each in not_ended(events)))):
                yield Finding(meaning.status, meaning.words, meaning.action, device, aspect=_ASPECT)


def events_for(check: str, events: Iterable[LogEvent]) -> list[LogEvent]:
    return [event for event in events if event.kind in KINDS and check in KINDS[event.kind].meanings]


def meaning_for(check: str, kind: str) -> Meaning | None:
    return KINDS[kind].meanings.get(check)


def not_ended(events: list[LogEvent]) -> list[LogEvent]:
    """Of one device's events, those that no later one has put an end to."""
    ended: set[str] = set()
    standing = []
    for event in reversed(events):
        if event.kind in KINDS and event.kind not in ended:
            standing.append(event)
            ended.update(KINDS[event.kind].ends)
    return standing[::-1]


def device_of(reading: Reading, event: LogEvent) -> Entity | None:
    """A log can name a device that has left the bus, or none at all."""
    if event.address is None:
        return None
    kind = KINDS[event.kind].device.kind
    known = [accelerator(gpu) for gpu in reading.gpu.devices]
    known += (Entity("nic", device.address, device.name) for device in reading.rdma.devices)
    return next(
        (each for each in known if (each.kind, each.address) == (kind, event.address)), Entity(kind, event.address)
    )
