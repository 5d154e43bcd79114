"""RdmaWpaAuth: the fabric's switches have let its interfaces in, by 802.1X."""

from __future__ import annotations

from typing import Iterator

from ...health.verdict import Finding
from ...readings.node import Reading
from ..check import Check, NoLimits, fault, passed, skipped, unknown, warning
from ..expect import Expect


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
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
        elif each.is_authorized:
            yield passed(each.entity)
        elif each.state == "HELD":
            yield fault("802.1X authentication was rejected (HELD)", "reconfigure", each.entity)
        else:
            yield (fault if is_short else warning)(f"is not authenticated ({each.state})", "reconfigure", each.entity)
    if wanted and len(answering) < wanted:
        yield fault(f"{len(answering)} of the {wanted} supplicants expected are running", "fix-software")
        yield from (fault("has no supplicant", "fix-software", each.entity) for each in ports if each not in answering)


CHECK = Check(
    "RdmaWpaAuth",
    "All RDMA links are authenticated",
    _judge,
    NoLimits(),
    needs=("wpa",),
    enforcing=True,
    waits_for_links=True,
)
