"""RdmaLink: the fabric's ports are up, at full rate and width, with a clean signal."""

from __future__ import annotations

from typing import Iterator

from ...model.readings.fabric import FabricPort, Link
from ...model.readings.node import Reading
from ...model.verdict import Entity, Finding
from ..check import Check, about, cleared, fault, fault_if, if_passing, passed, skipped, unknown, warning
from ..expect import Expect, ExpectedRdma
from .selection import clear_other_ports, is_declared, majority, other_ports, peers_of, ports_named
from .signal import Limits, judge_signal
from .slot import judge_slot


def _judge(reading: Reading, expect: Expect, limits: Limits) -> Iterator[Finding]:
    expected = expect.rdma
    if expected.ports == 0 and not expected.devices:
        yield skipped("the node is declared to have no RDMA ports")
    elif not is_declared(expected) and not any(device.is_adapter for device in reading.rdma.devices):
        yield skipped("no RDMA adapter is registered")
    elif reading.rdma.adapters is None:
        yield unknown("the RDMA devices can't be listed")
    else:
        for name in expected.devices or ():
            missing = fault("is declared, but missing", "inspect", _declared_entity(name))
            yield from fault_if(not ports_named(reading.rdma, name), "presence", missing)
        yield cleared(aspect="presence")  # of a device that a shape names only in its other build
        yield from (about("count", each) for each in _count(reading, expected))
        for each in reading.fabric:
            yield from _port(reading, each, expected, limits)
        spares = _built_like_rails(reading, expected)
        yield from _possible_rails(spares, expected)
        yield from _wording([*reading.fabric, *spares])
        yield from clear_other_ports(reading)


def _count(reading: Reading, expected: ExpectedRdma) -> Iterator[Finding]:
    portless = [
        Entity("nic", device.address, device.name)
        for device in reading.rdma.devices
        if device.is_adapter and not device.ports
    ]
    if len(reading.fabric) < (expected.ports or 0):
        yield fault(f"found {len(reading.fabric)} of the {expected.ports} fabric ports expected", "inspect")
        yield from (fault("its ports are gone", "inspect", entity) for entity in portless)
    elif not is_declared(expected):
        yield from (unknown("its ports can't be listed", entity) for entity in portless)
    elif sum(each.port.active is not None for each in reading.fabric) >= (expected.ports or 0):
        yield cleared()


def _built_like_rails(reading: Reading, expected: ExpectedRdma) -> list[FabricPort]:
    """A count or a rate leaves out ports that are down or slow, and one that is built like the rails may be one."""

    def build(each: FabricPort) -> tuple[object, ...]:
        return each.port.link_layer, each.model, bool(expected.ports) and each.device.kind == "bond"

    builds = set(map(build, reading.fabric))
    return [] if expected.devices else [each for each in other_ports(reading) if build(each) in builds]


def _possible_rails(spares: list[FabricPort], expected: ExpectedRdma) -> Iterator[Finding]:
    for each in spares:
        if each.port.active is False and each.port.is_off is False:
            yield warning(f"{_state(each)}, and may be a rail", "check-link", each.entity)
        elif each.is_slower_than(expected.rate_gbps) and not expected.ports:
            yield warning(f"runs at {each.port.total_gbps:g} Gb/s, and may be a rail", "check-link", each.entity)


def _wording(ports: list[FabricPort]) -> Iterator[Finding]:
    """Healthy machines have unused ports, so one that may be off or dead does not warn. Nor is it called up."""
    unsure = sum(each.port.active is False and each.port.is_off is None for each in ports)
    if unsure:
        yield if_passing(f"RDMA links are up, except for {unsure} that may be turned off or dead")


def _declared_entity(declared: str) -> Entity:
    name, __, number = declared.partition("/")
    port = int(number) if number.isdecimal() else None
    return Entity("nic", address=name, port=port) if ":" in name else Entity("nic", name=name, port=port)


def _port(reading: Reading, each: FabricPort, expected: ExpectedRdma, limits: Limits) -> Iterator[Finding]:
    port, entity = each.port, each.entity
    if port.active is None:
        yield unknown("its state can't be read", entity)
    elif not port.active:
        if port.is_off is not False and not is_declared(expected):
            yield skipped("ports are disabled, and none is declared")
        else:
            yield _down(_state(each), each, expected)
    else:
        link = reading.links.get(entity, Link())
        yield passed(entity)
        yield from _members(each)
        yield from judge_slot(reading, each)
        yield from (about("rate", found) for found in _rate(reading, each, expected))
        yield from (about("width", found) for found in _width(reading, each, link.width, limits))
        yield from judge_signal(link, entity, limits, is_declared(expected))
        read = {"rate": port.rate_gbps, "width": link.width}
        yield from (cleared(entity, aspect) for aspect, value in read.items() if value is not None)


def _members(each: FabricPort) -> Iterator[Finding]:
    """The port works without them. Whether it is still fast enough is a matter of its rate."""
    for member in each.port.members:
        if member.state is None:
            yield about("rate", unknown(f"the state of its link {member.name} can't be read", each.entity))
        elif member.state != "up":
            trouble = "is down" if member.state == "down" else "is left out by LACP"
            yield warning(f"its link {member.name} {trouble}", "check-link", each.entity)


def _state(each: FabricPort) -> str:
    return f"is {each.port.state}" + (f" ({each.port.physical_state})" if each.port.physical_state else "")


def _down(message: str, each: FabricPort, expected: ExpectedRdma) -> Finding:
    """Only a declaration tells a dead rail from a port that is down by design."""
    return (fault if is_declared(expected) else warning)(message, "check-link", each.entity)


def _rate(reading: Reading, each: FabricPort, expected: ExpectedRdma) -> Iterator[Finding]:
    rate = each.port.total_gbps
    if rate is None:
        if expected.rate_gbps:
            yield unknown("its rate can't be read", each.entity)
    elif expected.rate_gbps:
        if rate < expected.rate_gbps:
            yield fault(f"runs at {rate:g} Gb/s, not {expected.rate_gbps:g}", "check-link", each.entity)
    elif each.is_infiniband or is_declared(expected):
        usual = majority(peer.port.total_gbps for peer in peers_of(reading, each))
        if rate < usual:
            message = f"runs at {rate:g} Gb/s, and its peers at {usual:g}"
            yield (fault if expected.devices and not each.port.members else warning)(message, "check-link", each.entity)


def _width(reading: Reading, each: FabricPort, width: int | None, limits: Limits) -> Iterator[Finding]:
    """Split cables have two lanes by design, but one lane among wider InfiniBand links has failed to train."""
    if width is None:
        if limits.width > 1:
            yield unknown("its width can't be read", each.entity)
    elif width < limits.width:
        yield fault(f"is {width}X wide, not {limits.width}X", "check-link", each.entity)
    elif width == 1 and each.is_infiniband:
        usual = majority(reading.links[peer.entity].width for peer in peers_of(reading, each))
        if usual > 1:
            yield fault(f"is 1X wide, and its peers {usual:g}X", "check-link", each.entity)


CHECK = Check(
    "RdmaLink",
    "All RDMA links are up",
    _judge,
    Limits(),
    needs=("links", "slots"),
    enforcing=True,
    waits_for_links=True,
)
