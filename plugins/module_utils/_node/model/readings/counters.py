"""The counters of the fabric's ports, and how they grew between rounds."""

from __future__ import annotations

from typing import Iterable, Mapping, NamedTuple

from .fabric import FabricPort

CARRIER = "carrier"  # an interface lost its carrier, which tuning causes too
CORRUPTED = "corrupted"  # packets that failed a checksum
LOST = "lost"  # packets that were lost, to congestion or a dead peer just as well


class Rise(NamedTuple):
    """A count that grew at some time within a span, which ended ``age`` seconds ago."""

    amount: int
    age: float
    span: float = 0


class PortCounter(NamedTuple):
    name: str
    value: int | None  # None if it is there and can't be read
    is_saturated: bool = False  # it stops at its highest value, until someone resets it
    is_first_reading: bool = True
    rises: tuple[Rise, ...] = ()  # oldest first, and none from the boot grace
    steady_for: float = 0  # seconds for which every round has read this value
    kind: str = ""  # what it counts, where counters of several names count the same


class PortCounters(NamedTuple):
    """Each port's, by ``port_key``. Counters that a port lacks are left out."""

    downs: Mapping[str, tuple[PortCounter, ...]] = {}
    errors: Mapping[str, tuple[PortCounter, ...]] = {}


def port_key(each: FabricPort) -> str:
    return f"{each.device.address or each.device.name}/{each.port.number}"


def growth(rises: Iterable[Rise], window: float, ending: float = 0) -> int:
    """The growth in a window that ended ``ending`` seconds ago. A rise that straddles its start counts in part."""
    start = ending + window
    return round(sum(each.amount * min(1, (start - each.age) / (each.span or 1)) for each in rises if each.age < start))
