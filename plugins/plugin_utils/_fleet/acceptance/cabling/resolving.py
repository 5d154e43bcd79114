"""Finds the hosts, switches and ports that a plan's names mean."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...model.host_index import HostIndex, HostNames
from ...topology.fabric.adapters import switch_name
from ...topology.sources.wiring import is_management, name_series
from ..hardware_ids import hardware_id
from .host_ports import FleetPorts, name_key
from .measured import Box, Measured, Socket
from .plan_columns import looks_like_a_host_port
from .planned import PlannedCable, PlannedEnd
from .port_names import infiniband_ports, port_name

_OWN_NUMBERING = "etp"  # SONiC's aliases count cages, and its names count lanes


class Seat(NamedTuple):
    """Where one end of a planned cable may be."""

    sockets: tuple[Socket, ...]
    planned: PlannedEnd
    is_vague: bool = False  # the port that the plan names could not be told, so any is taken

    @property
    def box(self) -> Box:
        return self.sockets[0].box

    @property
    def is_exact(self) -> bool:
        return all(socket.port for socket in self.sockets)

    def takes(self, socket: Socket) -> bool:
        return socket in self.sockets or Socket(socket.box, "") in self.sockets


class Wanted(NamedTuple):
    near: Seat  # the host's end, or the lower switch's
    far: Seat
    where: str


class Resolver:
    def __init__(self, cables: Sequence[PlannedCable], measured: Measured, fleet: FleetPorts) -> None:
        self._cables, self._measured, self._fleet = cables, measured, fleet
        self._others = others = {f"\0{number}": box for number, box in enumerate(measured.others)}  # no plan has these
        # A managed InfiniBand switch may be heard over LLDP too, by its management port.
        self._indexes = [
            HostIndex(HostNames(key, (box.name, *box.aliases)) for key, box in others.items() if box.medium == medium)
            for medium in ("InfiniBand", "LLDP", None)
        ]
        self._by_id = {box.hardware_id: box for box in measured.others if box.hardware_id}
        self._boxes: dict[str, Box] = {}
        ends = [end for cable in cables for end in cable.ends]
        self._find_boxes(ends)
        self._by_cage = self._counts_cages()

    def box(self, name: str) -> Box:
        return self._boxes[name.casefold()]

    def is_management(self, cable: PlannedCable) -> bool:
        """A host may be called mgmt1, and still be on the fabric."""
        names = [name for end in cable.ends for name in end.devices if self.box(name).kind == "switch"]
        return is_management(cable.network, *names, *(port for end in cable.ends for port in end.ports))

    def wanted(self, cable: PlannedCable) -> Wanted:
        return Wanted(self._seat(cable.ends[0]), self._seat(cable.ends[1]), cable.where)

    def _find_boxes(self, ends: Sequence[PlannedEnd]) -> None:
        unknown: dict[str, str] = {}
        for name in dict.fromkeys(name for end in ends for name in end.devices):
            if box := self._known(name):
                self._boxes[name.casefold()] = box
            else:
                unknown.setdefault(name.casefold(), name)
        # A server that the inventory lacks must not pass for a spine. Its column, its port or its name gives it away.
        series = {name_series(name) for name in self._fleet.members}
        ported = (end for end in ends if any(map(looks_like_a_host_port, end.ports)))
        servers = {name.casefold() for end in ported for name in end.devices}
        columns = [{name.casefold() for end in ends if end.is_host == flag for name in end.devices} for flag in (1, 0)]
        servers |= columns[0] - columns[1]
        leaves = {
            name.casefold()
            for cable in self._cables
            for near, far in (cable.ends, cable.ends[::-1])
            if (box := self._boxes.get(near.devices[0].casefold())) and box.kind == "host"
            for name in far.devices
        }
        for box in (self._boxes[key] for key in leaves - unknown.keys()):
            if box.medium == "LLDP":  # even if its ports are called as a server's are, such as by MAC addresses
                box.kind = "switch"
        for key, name in unknown.items():
            is_server = key not in leaves and (key in servers or name_series(name) in series)
            self._boxes[key] = Box(name, "stranger" if is_server else "switch", is_known=False)

    def _known(self, name: str) -> Box | None:
        if host := self._fleet.index.by_name(name):
            return self._fleet.boxes[host]
        if (found := hardware_id(name)) and found in self._by_id:
            return self._by_id[found]
        keys = (index.by_name(each) for index in self._indexes for each in (name, switch_name(name)) if each)
        return next((self._others[key] for key in keys if key), None)

    def _counts_cages(self) -> bool:
        """Whether 1/17 is a cage of two InfiniBand ports. No fault moves most cables to ports of twice the number."""
        votes = {False: 0, True: 0}
        for end, other in (ends for cable in self._cables for ends in (cable.ends, cable.ends[::-1])):
            switch, name = self.box(end.devices[0]), port_name(next(iter(end.ports), ""))
            # The first two cages overlap the ports of their own numbers, and prove nothing.
            if (
                switch.medium == "InfiniBand"
                and len(name.numbers) == 2
                and name.numbers[0] == 1
                and name.numbers[1] > 2
            ):
                for by_cage in votes:
                    sockets = (Socket(switch, str(port)) for port in infiniband_ports(name, by_cage))
                    peers = {peer.box for socket in sockets if (peer := self._measured.peers.get(socket))}
                    votes[by_cage] += not peers.isdisjoint(map(self.box, other.devices))
        return votes[True] > 2 * votes[False] + 1

    def _seat(self, end: PlannedEnd) -> Seat:
        sockets, is_vague = [], False
        for box in map(self.box, end.devices):
            labels = [self._labels(box, port, end.is_shared) for port in end.ports]
            is_told = any(labels) if end.has_others_ports else all(labels)
            is_vague |= bool(labels) and not is_told
            found = [label for each in labels for label in each] if is_told else []
            sockets += [Socket(box, label) for label in found or [""]]
        return Seat(tuple(sockets), end, is_vague)

    def _labels(self, box: Box, port: str, is_shared: bool) -> list[str]:
        """Those of the ports that a name may mean."""
        if box.medium == "InfiniBand":
            name = port_name(port)
            if is_shared and (cage := name.numbers[-1:]) and name.numbers[:-1] in ((), (1,)):
                return [str(2 * cage[0] - 1), str(2 * cage[0])]
            return list(map(str, infiniband_ports(name, self._by_cage)))
        if box.kind == "switch":
            return _ethernet_labels(box, port, is_shared)
        if box.kind == "host" and (own := self._fleet.named(box.name, port)):
            return [each.label for each in own]
        return self._labels_as_measured(box, port)

    def _labels_as_measured(self, box: Box, port: str) -> list[str]:
        """For a port that the host's facts lack: one without RDMA, or any of a host that has no record."""
        key, sockets = name_key(re.sub("[/:]1$", "", port)), self._measured.sockets[box]
        guid = found.number if (found := hardware_id(port)) else -1
        if same := [
            each.port for each in sockets if name_key(each.port) == key or self._measured.guids.get(each) == guid
        ]:
            return same
        siblings = (each for each in sockets if not self._fleet.at(each))
        return [port] if any(name_series(each.port) == name_series(port) for each in siblings) else []


def _ethernet_labels(switch: Box, port: str, is_shared: bool) -> list[str]:
    """Ethernet5, swp5 and 5 are one port, unless the switch has several with that number. Ethernet5/1 is another."""
    name = port_name(port)
    if is_shared and name.numbers:
        lanes = [label for each, label in switch.ports.items() if each.numbers[:-1] == name.numbers]
        if lanes:
            return lanes
    if name in switch.ports:
        return [switch.ports[name]]
    comparable = {
        each: label
        for each, label in switch.ports.items()
        if len(each.numbers) == len(name.numbers) > 0
        and (not name.family or (each.family == _OWN_NUMBERING) == (name.family == _OWN_NUMBERING))
    }
    if any(each.family == name.family for each in comparable):
        return [port]
    return [label for each, label in comparable.items() if each.numbers == name.numbers] or [port] * bool(comparable)
