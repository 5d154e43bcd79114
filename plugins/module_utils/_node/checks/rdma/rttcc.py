"""RdmaRttcc: congestion control by round-trip time is as declared. Oracle's network wants it off."""

from __future__ import annotations

from typing import Iterator

from ...model.readings.fabric import FabricPort
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, fault, passed, skipped, unknown, warning
from ..expect import Expect
from .selection import clear_other_ports, is_declared


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    yield from clear_other_ports(reading)
    declared = expect.rdma.rttcc
    is_certain = declared is not None or is_declared(expect.rdma)
    if declared is None and not reading.cpu.machine.is_oracle_cloud:
        yield skipped("rdma.rttcc is not declared, and the node is not on Oracle Cloud")
    elif reading.rttcc.problem:
        yield (unknown if is_certain else skipped)(reading.rttcc.problem)
    elif not reading.rttcc.ports:
        yield skipped("the fabric has no Mellanox RoCE adapter")
    for each in reading.rttcc.ports:
        entity = each.port.entity
        if each.problem:
            yield (skipped if each.is_refused and not declared else unknown)(each.problem, entity)
        elif each.is_enabled == bool(declared):
            yield passed(entity)
        else:
            finding = fault if is_certain or _is_named_as_a_rail(each.port) else warning
            yield finding(f"RTTCC is {'enabled' if each.is_enabled else 'disabled'}", "reconfigure", entity)


def _is_named_as_a_rail(each: FabricPort) -> bool:
    """Oracle's agent gives the fabric's interfaces such names. Any other may be the front end's."""
    return any(netdev.name.startswith("rdma") for netdev in each.port.netdevs)


CHECK = Check(
    "RdmaRttcc",
    "RTTCC is disabled on all RDMA interfaces",
    _judge,
    NoLimits(),
    needs=("rttcc",),
    enforcing=True,
    waits_for_links=True,
)
