"""RdmaLinkFlapping: ports that go down again and again.

Counters and several kinds of log line each see the same flap. They are judged one by one and never added up.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Iterator, Sequence

from ...health.verdict import Entity, Finding
from ...readings.counters import PortCounter, Rise, growth, port_key
from ...readings.fabric import FabricPort
from ...readings.kernel import LogEvent
from ...readings.node import Reading
from ...values import as_int
from ..check import Check, fault, passed, skipped, unknown, warning
from ..expect import Expect
from ..settings import setting

_FABRIC_NAMES = ("ib", "rdma")  # of interfaces that sysfs does not tie to a port


@dataclass(frozen=True)
class Limits:
    flaps: int = setting(3, partial(as_int, least=1))  # this many are a fault
    window: int = setting(6 * 3600, partial(as_int, least=1))  # seconds in which they must fall
    recovery: int = setting(6 * 3600, as_int)  # seconds without another, after which the fault clears


def judge(reading: Reading, expect: Expect, limits: Limits) -> Iterator[Finding]:
    on_ports, on_strangers = _sort_events(reading)
    if not reading.fabric:
        yield skipped("the node has no RDMA fabric ports")
    for each in reading.fabric:
        counters = reading.counters.downs.get(port_key(each), ())
        flapping = _flapping(each.entity, on_ports[each.entity], counters, bool(each.port.active), limits)
        yield flapping or _judge_quiet_port(each.entity, counters, reading.kernel.problem, limits)
    for events in on_strangers.values() if expect.rdma.ports != 0 else ():
        port = Entity("nic", events[-1].address, events[-1].name)
        yield _flapping(port, events, (), False, limits) or passed(port)


def _sort_events(reading: Reading) -> tuple[dict[Entity, list[LogEvent]], dict[str | None, list[LogEvent]]]:
    """Events by the port that they concern, and those of ports that sysfs does not know."""
    ports = [FabricPort(device, port) for device in reading.rdma.devices for port in device.ports]
    on_ports, on_strangers = defaultdict(list), defaultdict(list)
    for event in reading.kernel.events:
        if event.kind in ("link-down", "link-up", "authentication-failed"):
            if port := _port_of(event, ports):
                on_ports[port.entity].append(event)
            elif event.address or (event.name or "").startswith(_FABRIC_NAMES):
                on_strangers[event.address or event.name].append(event)
    return on_ports, on_strangers


def _port_of(event: LogEvent, ports: Sequence[FabricPort]) -> FabricPort | None:
    """The address decides, since names change. A bond stands for every function of its card."""
    named = [each for each in ports if event.name in (each.device.name, *(netdev.name for netdev in each.port.netdevs))]
    if event.address:
        card = event.address[:-1]
        at_address = [each for each in ports if each.device.address == event.address]
        bonds = [each for each in ports if each.device.kind == "bond" and (each.device.address or "")[:-1] == card]
        named = [each for each in named if each.device.address in (event.address, None)] or at_address or bonds
    return next((each for each in named if each.port.number == event.port), named[0] if named else None)


def _flapping(
    port: Entity, events: Sequence[LogEvent], counters: Sequence[PortCounter], is_active: bool, limits: Limits
) -> Finding | None:
    accounts = defaultdict(list)
    for event in events:
        accounts[event.witness, event.address, event.name].append(event)
    counts = [(_logged_flaps(account, is_active, limits), account[0].kind) for account in accounts.values()]
    counts += [(_recent_flaps(counter.rises, limits), "link-down") for counter in counters]
    count, kind = max(counts, default=(0, "link-down"))
    if count < limits.flaps:
        return None
    what = "802.1X authentication failed" if kind == "authentication-failed" else "the link went down"
    return fault(f"{what} {count} times within {limits.window / 3600:.3g} h", "check-link", port)


def _logged_flaps(account: Sequence[LogEvent], is_active: bool, limits: Limits) -> int:
    """Neither the boot nor time excuses a link that flapped and never came back."""
    downs = [event for event in account if event.kind != "link-up"]
    stays_down = not is_active and account[-1].kind == "link-down" and len(downs) < len(account)
    if stays_down:
        return growth((Rise(1, event.age) for event in downs), limits.window, ending=downs[-1].age)
    return _recent_flaps([Rise(1, event.age) for event in downs if not event.during_boot], limits)


def _recent_flaps(rises: Sequence[Rise], limits: Limits) -> int:
    """Those in the window that ends with the latest, unless the link has held since."""
    quiet = min((rise.age for rise in rises), default=limits.recovery)
    return growth(rises, limits.window, ending=quiet) if quiet < limits.recovery else 0


def _judge_quiet_port(
    port: Entity, counters: Sequence[PortCounter], log_problem: str | None, limits: Limits
) -> Finding:
    """No flaps were seen, which is worth as much as the means of seeing them."""
    working = [each for each in counters if each.value is not None and not each.is_saturated]
    for each in counters:
        if each.is_saturated:
            message = f"{each.name} is saturated at {each.value}, and counts no flaps until it is reset"
            return warning(message, "watch", port) if working else unknown(message, port)
    if counters and not working:
        return unknown(f"{counters[0].name} can't be read", port)
    undated = [each for each in working if each.is_first_reading and (each.value or 0) >= limits.flaps]
    if log_problem and (undated or not working):
        return unknown(f"{log_problem}, and no counter tells of recent flaps", port)
    return passed(port)


CHECK = Check(
    "RdmaLinkFlapping",
    "No flapping RDMA links",
    judge,
    Limits(),
    needs=("kernel", "counters"),
    enforcing=True,
    waits_for_links=True,
)
