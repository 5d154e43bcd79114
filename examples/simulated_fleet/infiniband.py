"""A synthetic InfiniBand fabric, printed as ibnetdiscover would print it."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from .adapters import adapter_guid
from .machine import Machine

UNSET_DESCRIPTION = "MT4129 ConnectX7   Mellanox Technologies"


@dataclass(eq=False)
class Device:
    guid: int
    description: str
    is_switch: bool
    cables: list[tuple[Device, int]] = field(default_factory=list)  # by port, less one: the peer and its port

    @property
    def label(self) -> str:
        return f'"{"S" if self.is_switch else "H"}-{self.guid:016x}"'

    def port(self, number: int) -> str:
        return f"[{number}]" if self.is_switch else f"[{number}]({self.guid:x})"


class Network:
    def __init__(self) -> None:
        self.devices: dict[int, Device] = {}

    def switch(self, name: str) -> Device:
        guid = 0x0002C904 << 32 | zlib.crc32(name.encode())
        return self.devices.setdefault(guid, Device(guid, f"MF0;{name}:MQM9700/U1", is_switch=True))

    def link(self, one: str, other: str) -> None:
        _connect(self.switch(one), self.switch(other))

    def plug(self, guid: int, description: str, switch: str) -> None:
        self.devices[guid] = Device(guid, description, is_switch=False)
        _connect(self.devices[guid], self.switch(switch))

    def add_host(self, machine: Machine, leaves: Mapping[str, str], spines: int, described: bool = True) -> None:
        """Plug each adapter into its leaf."""
        for adapter, leaf in leaves.items():
            folder = machine.links[f"sys/class/infiniband/{adapter}"]
            for spine in range(0 if self.switch(leaf).cables else spines):
                self.link(leaf, f"spine-{spine + 1}")
            if not described:
                machine.put(folder, node_desc=UNSET_DESCRIPTION)
            self.plug(adapter_guid(machine, adapter), machine.files[f"{folder}/node_desc"].strip(), leaf)

    def dump(self) -> str:
        lids = {device: lid for lid, device in enumerate(self.devices.values(), 1)}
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


def _connect(one: Device, other: Device) -> None:
    one.cables.append((other, len(other.cables) + 1))
    other.cables.append((one, len(one.cables)))


def _stanza(device: Device, lids: dict[Device, int]) -> Iterator[str]:
    guid, ports = device.guid, len(device.cables)
    yield f"vendid=0x2c9\ndevid={'0xd2f2' if device.is_switch else '0x1021'}\nsysimgguid={guid:#x}"
    if device.is_switch:
        yield f"switchguid={guid:#x}({guid:x})"
        yield f'Switch\t{ports} {device.label}\t\t# "{device.description}" base port 0 lid {lids[device]} lmc 0'
    else:
        yield f'caguid={guid:#x}\nCa\t{ports} {device.label}\t\t# "{device.description}"'
    own_lid = "" if device.is_switch else f"lid {lids[device]} lmc 0 "
    for port, (peer, peer_port) in enumerate(device.cables, 1):
        comment = f'{own_lid}"{peer.description}" lid {lids[peer]} 4xNDR'
        yield f"{device.port(port)}\t{peer.label}{peer.port(peer_port)}\t\t# {comment}"
