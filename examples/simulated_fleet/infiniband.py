"""A synthetic InfiniBand fabric, printed as ibnetdiscover would print it, or as a cabling plan."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from .adapters import adapter_guid
from .machine import Machine

UNSET_DESCRIPTION = "MT4129 ConnectX7   Mellanox Technologies"


@dataclass(eq=False)
class Device:
    guid: int
    description: str
    is_switch: bool
    name: str = ""  # a switch's own, or an adapter's host
    adapter: str = ""
    cables: dict[int, tuple[Device, int]] = field(default_factory=dict)  # by port: the peer and its port
    ports: int = 0  # the highest that has had a cable

    @property
    def label(self) -> str:
        return f'"{"S" if self.is_switch else "H"}-{self.guid:016x}"'

    def port(self, number: int) -> str:
        return f"[{number}]" if self.is_switch else f"[{number}]({self.guid:x})"

    def in_plan(self, number: int) -> str:
        return f"{self.name},{number if self.is_switch else self.adapter}"


Socket = tuple[Device, int]


class Network:
    """For a delivery with defects, build it as it should be, take its ``plan``, and then move the cables."""

    def __init__(self) -> None:
        self.devices: dict[int, Device] = {}
        self._adapters: dict[tuple[str, str], Device] = {}

    def switch(self, name: str) -> Device:
        guid = 0x0002C904 << 32 | zlib.crc32(name.encode())
        return self.devices.setdefault(guid, Device(guid, f"MF0;{name}:MQM9700/U1", is_switch=True, name=name))

    def link(self, one: str, other: str) -> None:
        _connect(_next_port(self.switch(one)), _next_port(self.switch(other)))

    def plug(self, guid: int, description: str, switch: str, known_as: tuple[str, str] | None = None) -> None:
        """``known_as`` is the host and the adapter, where the description does not give them."""
        host, adapter = known_as or description.partition(" ")[::2]
        device = self.devices[guid] = self._adapters[host, adapter] = Device(guid, description, False, host, adapter)
        _connect(_next_port(device), _next_port(self.switch(switch)))

    def add_host(self, machine: Machine, leaves: Mapping[str, str], spines: int, described: bool = True) -> None:
        """Plug each adapter into its leaf."""
        for adapter, leaf in leaves.items():
            folder = machine.links[f"sys/class/infiniband/{adapter}"]
            for spine in range(0 if self.switch(leaf).cables else spines):
                self.link(leaf, f"spine-{spine + 1}")
            if not described:
                machine.put(folder, node_desc=UNSET_DESCRIPTION)
            description = machine.files[f"{folder}/node_desc"].strip()
            self.plug(adapter_guid(machine, adapter), description, leaf, (machine.name, adapter))

    def plan(self) -> str:
        """The cables as they are now, uplinks included, as a sheet for ``rackwise_cabling_plan_files``."""
        order = {device: (device.is_switch, device.name) for device in self.devices.values()}
        rows = (
            f"{device.in_plan(port)},{peer.in_plan(peer_port)}\n"
            for device in sorted(order, key=order.__getitem__)
            for port, (peer, peer_port) in sorted(device.cables.items())
            if (order[device], port) < (order[peer], peer_port)
        )
        return "From,From port,To,To port\n" + "".join(rows)

    def socket(self, device: str, port: str | int) -> Socket:
        """A host's adapter by name, or a switch's port by number."""
        return (self._adapters[device, port], 1) if isinstance(port, str) else (self.switch(device), port)

    def unplug(self, device: str, port: str | int) -> Socket:
        """Take a cable out, and give where it led."""
        near, number = self.socket(device, port)
        peer, peer_port = near.cables.pop(number)
        del peer.cables[peer_port]
        return peer, peer_port

    def move(self, device: str, port: str | int, switch: str) -> None:
        """Put the far end of a cable into a port of ``switch`` that has never had one."""
        self.unplug(device, port)
        _connect(self.socket(device, port), _next_port(self.switch(switch)))

    def swap(self, one: tuple[str, str | int], other: tuple[str, str | int]) -> None:
        first, second = self.unplug(*one), self.unplug(*other)
        _connect(self.socket(*one), second)
        _connect(self.socket(*other), first)

    def swap_rails(self, hosts: Iterable[str], one: str, other: str) -> None:
        """Swap the cables of two adapters on each host."""
        for host in hosts:
            self.swap((host, one), (host, other))

    def move_host(self, host: str, leaves: Mapping[str, str]) -> None:
        """``leaves`` are by adapter, as ``rail_leaves`` gives them for another group."""
        for adapter, leaf in leaves.items():
            self.move(host, adapter, leaf)

    def dump(self) -> str:
        reached = (device for device in self.devices.values() if device.cables or not device.ports)
        lids = {device: lid for lid, device in enumerate(reached, 1)}
        in_order = sorted(lids, key=lambda device: not device.is_switch)
        stanzas = ("\n".join(_stanza(device, lids)) for device in in_order)
        return "\n\n".join(["#\n# Topology file: synthetic, and not a capture\n#", *stanzas]) + "\n"


def rail_leaves(machine: Machine, group: str) -> dict[str, str]:
    """For each of a machine's InfiniBand adapters, its group's leaf on that rail."""
    adapters = [
        folder.rpartition("/")[2]
        for path, folder in machine.links.items()
        if path.startswith("sys/class/infiniband/") and machine.files[f"{folder}/ports/1/link_layer"] == "InfiniBand\n"
    ]
    return {adapter: f"leaf-{group}-r{rail}" for rail, adapter in enumerate(adapters)}


def _next_port(device: Device) -> Socket:
    device.ports += 1
    return device, device.ports


def _connect(one: Socket, other: Socket) -> None:
    one[0].cables[one[1]], other[0].cables[other[1]] = other, one


def _stanza(device: Device, lids: dict[Device, int]) -> Iterator[str]:
    guid, ports = device.guid, device.ports
    yield f"vendid=0x2c9\ndevid={'0xd2f2' if device.is_switch else '0x1021'}\nsysimgguid={guid:#x}"
    if device.is_switch:
        yield f"switchguid={guid:#x}({guid:x})"
        yield f'Switch\t{ports} {device.label}\t\t# "{device.description}" base port 0 lid {lids[device]} lmc 0'
    else:
        yield f'caguid={guid:#x}\nCa\t{ports} {device.label}\t\t# "{device.description}"'
    own_lid = "" if device.is_switch else f"lid {lids[device]} lmc 0 "
    for port, (peer, peer_port) in sorted(device.cables.items()):
        comment = f'{own_lid}"{peer.description}" lid {lids[peer]} 4xNDR'
        yield f"{device.port(port)}\t{peer.label}{peer.port(peer_port)}\t\t# {comment}"
