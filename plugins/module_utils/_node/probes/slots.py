"""The PCIe link between a network adapter's card and its slot."""

from __future__ import annotations

from typing import Iterable

from ..base.parsing import attempt, integer, matching
from ..machine.host import Host
from ..model.facts.rdma import RdmaDevice
from ..model.readings.slot import PcieLink, Slot
from .pci import DEVICES, port_above

_QEMU = "0x1b36"
_transfer_rate = matching(r"([0-9]{1,9}(?:\.[0-9]+)?) GT/s")


def probe_slots(host: Host, devices: Iterable[RdmaDevice]) -> dict[str, Slot]:
    """A virtual function has no link of its own."""
    addresses = (each.address for each in devices if each.kind != "vf")
    return {address: read_slot(host, address) for address in addresses if address}


def read_slot(host: Host, address: str) -> Slot:
    """ConnectX-8, BlueField and Pollara cards hold a switch of their own, and their slot's link is above that."""
    card = host.resolve(f"{DEVICES}/{address}")
    vendor = _vendor(host, card)
    while (inner := port_above(card)) and (outer := port_above(inner)):
        is_own_switch = _vendor(host, inner) == _vendor(host, outer) == vendor
        if not (is_own_switch and any(read_link(host, outer, "current"))):
            break
        card = outer
    port = port_above(card)
    if port and _vendor(host, port) == _QEMU:
        return Slot()
    offered = read_link(host, port, "max") if port else PcieLink()
    return Slot(read_link(host, card, "current"), read_link(host, card, "max"), offered)


def read_link(host: Host, function: str, which: str) -> PcieLink:
    """``which`` is ``current`` or ``max``."""
    speed = attempt(_transfer_rate, host.line(f"{function}/{which}_link_speed", quiet=True))
    lanes = host.value(f"{function}/{which}_link_width", integer, quiet=True)
    return PcieLink(attempt(float, speed), lanes if lanes is not None and 0 < lanes <= 32 else None)


def _vendor(host: Host, function: str) -> str | None:
    return host.line(f"{function}/vendor", quiet=True)
