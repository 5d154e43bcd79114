"""RdmaWpaAuth: the fabric's switches have let its interfaces in, by 802.1X."""

from __future__ import annotations

from typing import Iterator, Sequence

from ...model.readings.fabric import Supplicant
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, about, cleared, fault, passed, skipped, unknown, warning
from ..expect import Expect
from .selection import clear_other_ports


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    yield from clear_other_ports(reading)
    wanted, ports = expect.rdma.authenticated, reading.wpa.ports
    answering = [each for each in ports if each.state or each.problem]
    if not wanted and not answering:
        yield skipped("no 802.1X supplicant runs on an RDMA port" if wanted is None else "802.1X is declared unused")
        return
    if reading.wpa.problem or reading.rdma.adapters is None:
        yield unknown(reading.wpa.problem or "the RDMA devices can't be listed")
        return
    is_short = sum(each.is_authorized or bool(each.problem) for each in ports) < (wanted or 0)
    for each in answering:
        if each.problem:
            yield unknown(each.problem, each.entity)
        elif each.is_unanswered:
            yield warning("no switch has answered its 802.1X supplicant", "reconfigure", each.entity)
        elif each.is_authorized:
            yield from (passed(each.entity), cleared(each.entity))
        elif each.state == "HELD":
            # An aspect of its own, since the states that it goes through to try again are no sign of a cure.
            yield about("rejection", fault("802.1X authentication was rejected (HELD)", "reconfigure", each.entity))
        else:
            yield (fault if is_short else warning)(f"is not authenticated ({each.state})", "reconfigure", each.entity)
    yield from (about("count", each) for each in _count(ports, wanted or 0))


def _count(ports: Sequence[Supplicant], wanted: int) -> Iterator[Finding]:
    without = [each for each in ports if not (each.state or each.problem)]
    running = len(ports) - len(without)
    if running < wanted:
        yield fault(f"{running} of the {wanted} supplicants expected are running", "fix-software")
        yield from (fault("has no supplicant", "fix-software", each.entity) for each in without)
    elif sum(bool(each.state) for each in ports) >= wanted:
        yield cleared()


CHECK = Check(
    "RdmaWpaAuth",
    "All RDMA links are authenticated",
    _judge,
    NoLimits(),
    needs=("wpa",),
    enforcing=True,
    waits_for_links=True,
)
