"""The cables of a port that has several: a bond's members, or the planes of a rail."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from typing import Sequence

from ..machine.host import Host
from ..model.facts.rdma import MemberState, PortMember, RdmaDevice, RdmaPort
from .netdevs import INTERFACES, Interface
from .pci import PciBus

_UPLINK = re.compile(r"p[0-9]+(s[0-9]+)?")


def card_interfaces(host: Host, bus: PciBus, device: str, address: str | None) -> list[Interface]:
    """Those of a device's function, and of the card's functions that gave up their RDMA devices to join it."""
    joined = [
        each.folder
        for each in bus.functions.values()
        if address and each.address != address and each.address[:-1] == address[:-1]
        if each.parent is None and not host.entries(f"{each.folder}/infiniband")
    ]
    folders = [f"{function}/net" for function in (f"{device}/device", *joined)]
    interfaces = [Interface(host, name, folder) for folder in folders for name in host.entries(folder)]
    return [each for each in interfaces if not each.is_representor]


def uplinks(interfaces: Sequence[Interface]) -> list[Interface]:
    return [each for each in interfaces if _UPLINK.fullmatch(each.line("phys_port_name") or "")]


def with_members(port: RdmaPort, interfaces: Sequence[Interface]) -> RdmaPort:
    members = tuple(
        PortMember(each.name, _state(each, port), each.gbps if each.carrier else None) for each in interfaces
    )
    return replace(port, members=members) if len(members) > 1 and any(each.state for each in members) else port


def with_bond(host: Host, port: RdmaPort, card: Sequence[Interface], device: str) -> RdmaPort:
    """Only a bond that the card offloads is one port. Otherwise each member keeps an RDMA device of its own."""
    names = (name for netdev in port.netdevs for name in (netdev.name, netdev.master) if name)
    bond = next((each for name in names if host.exists(each := f"{INTERFACES}/{name}/bonding")), None)
    slaves = (host.line(f"{bond}/slaves", quiet=True) or "").split() if bond else []
    name = posixpath.basename(device)
    if any({*host.entries(f"{INTERFACES}/{slave}/device/infiniband")} - {name} for slave in slaves):
        return port
    mode = (host.line(f"{bond}/mode", quiet=True) or "").partition(" ")[0] if bond else None
    on_card = {each.name: each for each in card}
    members = [on_card.get(slave) or Interface(host, slave) for slave in sorted(slaves)]
    return with_members(replace(port, bond_mode=mode or None), members or (card if "_bond" in name else ()))


def with_planes(devices: Sequence[RdmaDevice]) -> list[RdmaDevice]:
    """A multi-plane InfiniBand port shows its planes only on a second device, which whoever adds it names."""
    found = {device.name: device for device in devices}
    infiniband = [each for each in devices if each.ports and each.ports[0].link_layer == "InfiniBand"]
    rails = {each.address: each for each in infiniband if each.address and each.is_adapter and len(each.ports) == 1}
    for planes in infiniband:
        if len(planes.ports) > 1 and (rail := rails.get(planes.address or "")):
            members = tuple(_plane(planes.name, port) for port in planes.ports)
            found[planes.name] = replace(planes, kind="management")
            found[rail.name] = replace(rail, ports=(replace(rail.ports[0], members=members),))
    return list(found.values())


def _plane(device: str, port: RdmaPort) -> PortMember:
    name = f"{device}/{port.number}"
    return (
        PortMember(name, "down")
        if port.state == "DOWN"
        else PortMember(name, "up" if port.state else None, port.rate_gbps)
    )


def _state(interface: Interface, port: RdmaPort) -> MemberState | None:
    watched = interface.line("bonding_slave/mii_status")
    if interface.carrier is False or watched == "down":
        return "down"
    # LACP keeps a member as a backup when the switch does not agree to aggregate it.
    if port.bond_mode == "802.3ad" and interface.line("bonding_slave/state") == "backup":
        return "idle"
    return "up" if interface.carrier or watched == "up" else None
