"""IpAddress: each of the fabric's ports has an address."""

from __future__ import annotations

from typing import Iterator

from ...model.facts.rdma import RdmaFacts
from ...model.readings.fabric import FabricPort
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, cleared, fault, passed, skipped, unknown, warning
from ..expect import Expect
from .selection import clear_other_ports, is_declared


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    """Unless addresses are declared, a rail without one is only odd, and only where most have one."""
    yield from clear_other_ports(reading)
    declared, has_rails = expect.rdma.addresses, is_declared(expect.rdma)
    ports = {
        each: port_addresses(reading.rdma, each)
        for each in reading.fabric
        if has_rails or each.port.active is not False
    }
    is_usual = has_rails and 2 * sum(map(bool, ports.values())) > len(ports)
    if not (is_usual if declared is None else declared):
        yield skipped("the fabric's ports are not declared to have addresses")
        return
    if not ports:
        yield unknown("no fabric port was found")
    needs_ipv4 = 2 * sum(map(_has_ipv4, ports.values())) > len(ports)
    for each, addresses in ports.items():
        if not addresses and (reason := why_it_needs_none(each)):
            yield from (skipped(reason, each.entity), cleared(each.entity))
        elif addresses is None:
            yield unknown("its addresses can't be read", each.entity)
        elif _has_ipv4(addresses) if needs_ipv4 else addresses:
            yield passed(each.entity)
        else:
            message = f"has no {'IPv4' if addresses else 'IP'} address"
            yield (fault if declared else warning)(message, "reconfigure", each.entity)


def why_it_needs_none(each: FabricPort) -> str | None:
    names = [netdev.name for netdev in each.port.netdevs]
    if each.device.representors:
        return "in switchdev mode the addresses are on virtual functions, which pods and guests take away"
    if each.port.link_layer == "Unknown" and not names:
        return "the fabric does not use IP"
    if any(netdev.master and netdev.master not in names for netdev in each.port.netdevs):
        return "the addresses are on a bond or bridge that RDMA does not report"
    return None


def port_addresses(rdma: RdmaFacts, each: FabricPort) -> list[str] | None:
    ports = [each.port]
    if each.device.representors and each.device.address:
        ports += (port for device in rdma.devices if device.parent == each.device.address for port in device.ports)
    lists = [netdev.addresses for port in ports for netdev in port.netdevs]
    found = [address for addresses in lists for address in addresses or () if not address.startswith("169.254.")]
    return found if found or (lists and None not in lists) else None


def _has_ipv4(addresses: list[str] | None) -> bool:
    return any(":" not in address for address in addresses or ())


CHECK = Check(
    "IpAddress", "All required interfaces have an IP address", _judge, NoLimits(), needs=(), waits_for_links=True
)
