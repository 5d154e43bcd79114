"""Enters hosts for their tests: which of their ports take part, on which rail, and among which peers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from ipaddress import ip_interface
from typing import NamedTuple

from .....module_utils._node.base.ordering import grouped
from .....module_utils._node.base.parsing import attempt
from .....module_utils._node.checks.expect import Expect
from .....module_utils._node.checks.rdma.ip_address import port_addresses
from .....module_utils._node.checks.rdma.selection import fabric_ports, is_declared
from .....module_utils._node.checks.shapes import as_cabled
from .....module_utils._node.health.cache import checksum
from .....module_utils._node.model.facts.node import NodeFacts
from .....module_utils._node.model.facts.rdma import RdmaFacts
from .....module_utils._node.model.readings.fabric import FabricPort
from ...inputs.hostlist import abridge
from ...model.placement import Placement
from ...report.insight.hardware import hardware_of
from ...report.insight.rails import leaves_of
from ...state.wiring import Wiring
from ..active.definition import ActiveTest
from ..objection import Objection
from .records import Entrant, Standard


class Candidate(NamedTuple):
    host: str
    tests: Mapping[str, ActiveTest]
    facts: NodeFacts
    expect: Expect
    placement: Placement
    address: str  # by which Ansible reaches it


class _IdlePort(NamedTuple):
    """One that can't be tested and that nobody declared. It is a spare, unless most like hosts use theirs."""

    rail: tuple[Standard, int | None]
    objection: Objection


_Entry = Entrant | Objection | _IdlePort


def enter(candidates: Iterable[Candidate], wiring: Wiring) -> tuple[list[Entrant], list[Objection]]:
    """The objections say what can't be tested."""
    found = [each for one in candidates for test in one.tests.values() for each in _entries(one, test, wiring)]
    entrants = [each for each in found if isinstance(each, Entrant)]
    objections = [each for each in found if isinstance(each, Objection)]
    idle = [each for each in found if isinstance(each, _IdlePort)]
    in_use = Counter((each.standard, each.rail) for each in entrants) - Counter(each.rail for each in idle)
    objections += (each.objection for each in idle if each.rail in in_use)
    by_address = grouped((each for each in entrants if each.address), lambda each: (each.standard.test, each.address))
    shared = set()
    for (test, address), alike in by_address.items():
        if len(hosts := tuple(dict.fromkeys(each.host for each in alike))) > 1:  # a client could reach its own server
            message = f"It was not run on {address}, which is the address of {abridge(hosts)}"
            objections.append(Objection("incomplete", test, message, hosts))
            shared.update(alike)
    return [each for each in entrants if each not in shared], objections


def _entries(candidate: Candidate, test: ActiveTest, wiring: Wiring) -> Iterator[_Entry]:
    hardware, fabric = hardware_of(candidate.facts), candidate.placement.fabric
    gpus = sum(part.kind == "gpu" and part.usable is not False for part in hardware.parts)
    entrant = Entrant(candidate.host, _standard(test, hardware.description), gpus=gpus)
    on_rails = list(_on_rails(candidate, test, wiring, entrant)) if test.server else []
    if test.needs == "gpu" and not gpus:
        yield Objection("incomplete", test.name, "It was not run, since no usable GPU was found", (candidate.host,))
    elif test.server is None:
        yield entrant
    elif not all(isinstance(each, _IdlePort) for each in on_rails):
        yield from on_rails
    elif test.needs == "rdma":
        yield Objection("incomplete", test.name, "It was not run, since no RDMA port is up", (candidate.host,))
    else:
        standard, address = _standard(test, hardware.machine, fabric[1:][-1:]), test.address or candidate.address
        yield replace(entrant, standard=standard, rail=0, leaf=next(iter(fabric), None), address=address)


def _on_rails(candidate: Candidate, test: ActiveTest, wiring: Wiring, entrant: Entrant) -> Iterator[_Entry]:
    """A rail is the same place, in the order of the PCI bus, among hosts that have as many ports of one kind."""
    rdma, fabric = candidate.facts.rdma or RdmaFacts(), candidate.placement.fabric
    expected = as_cabled(candidate.expect, rdma).rdma
    ports = sorted(fabric_ports(rdma, expected), key=lambda each: (each.device.address or "", each.port.number))
    for kind, alike in grouped(ports, lambda each: (each.port.link_layer, each.model)).items():
        standard = _standard(test, kind, len(alike), fabric[1:][-1:])
        addresses = _addresses(rdma, alike)
        if test.needs != "rdma" and (test.address or not any(addresses)):
            continue
        for rail, (each, address) in enumerate(zip(alike, addresses, strict=True)):
            leaves = leaves_of(wiring, candidate.host, [each.entity]) or fabric
            port = replace(entrant, device=each.device.name, port=each.port.number, guid=each.device.node_guid)
            if each.port.active and (address or test.needs == "rdma"):
                # RDMA tools only shake hands over TCP, and the rails' subnets may have no routes for that.
                address = (test.address or candidate.address) if test.needs == "rdma" else address
                yield replace(port, standard=standard, rail=rail, leaf=next(iter(leaves), None), address=address)
            else:
                message = f"It was not run, since the port {'has no address' if each.port.active else 'is not up'}"
                objection = Objection("incomplete", test.name, message, (candidate.host,), port.part, port.guid)
                yield objection if is_declared(expected) else _IdlePort((standard, rail), objection)


def _addresses(rdma: RdmaFacts, ports: Sequence[FabricPort]) -> list[str | None]:
    """One for each port, IPv4 if it has one."""

    def first(port: FabricPort) -> str | None:
        parsed = filter(None, (attempt(ip_interface, text) for text in port_addresses(rdma, port) or ()))
        usable = sorted((each.ip for each in parsed if not each.ip.is_link_local), key=lambda each: each.version)
        return str(usable[0]) if usable else None

    return list(map(first, ports))


def _standard(test: ActiveTest, *alike: object) -> Standard:
    peers = checksum([test.command, test.server, test.figure, *alike])
    return Standard(test.name, str(peers), test.unit, test.floor, test.tolerance)
