"""The cables that were measured, in the same terms for InfiniBand and for LLDP."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..hardware_ids import HardwareId
from .planned import spoken_port
from .port_names import PortName, port_name

Medium = Literal["InfiniBand", "LLDP"]


@dataclass(eq=False)
class Box:
    """A host or a switch. Each has one, so they are compared by identity."""

    name: str  # for a host of the fleet, as in the inventory
    kind: Literal["host", "stranger", "switch"]  # a stranger is a host that the fleet lacks
    medium: Medium | None = None  # of a switch
    aliases: tuple[str, ...] = ()
    hardware_id: HardwareId | None = None
    is_known: bool = True  # False for a name that only the plan has
    is_listed: bool = False  # it told of all its cables: by its own LLDP table, or as a switch in a scan
    ports: dict[PortName, str] = field(default_factory=dict)  # those that LLDP shows, by each of their names

    def learn(self, port: str, *aliases: str) -> Socket:
        label = self.ports.setdefault(port_name(port), port)
        for alias in aliases:
            self.ports.setdefault(port_name(alias), label)
        return Socket(self, label)


class Socket(NamedTuple):
    box: Box
    port: str  # blank for any port

    def __str__(self) -> str:
        return f"{self.box.name} {spoken_port(self.port)}".strip()


@dataclass
class Measured:
    peers: dict[Socket, Socket] = field(default_factory=dict)  # each cable, from both of its ends
    sockets: defaultdict[Box, list[Socket]] = field(default_factory=lambda: defaultdict(list))  # those with a cable
    guids: dict[Socket, int] = field(default_factory=dict)  # of adapters
    others: list[Box] = field(default_factory=list)  # switches and strangers
    heard: set[Box] = field(default_factory=set)  # those that are known to speak LLDP
    outdated: dict[str, str] = field(default_factory=dict)  # why a scan is not used, by the names of its switches

    def connect(self, one: Socket, other: Socket) -> None:
        """What is told first is believed."""
        if one not in self.peers and other not in self.peers and one != other:
            self.peers[one], self.peers[other] = other, one
            self.sockets[one.box].append(one)
            self.sockets[other.box].append(other)
