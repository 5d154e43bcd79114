"""The cables that LLDP showed: to the hosts' lldpd in this run, and in tables that the user saved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .....module_utils._node.base.ordering import grouped
from .....module_utils._node.model.lldp_formats import Neighbour
from ...inputs.files import read_input
from ...model.host_index import HostIndex, HostNames
from ...model.members import Member
from ...model.placeholders import is_placeholder
from ...state.folder import DamagedFileError, State
from ...state.lldp import lldp_seen, load_lldp
from ...topology.sources.formats.lldp_tables import Table, parse_tables
from ...topology.sources.lldp_chassis import ChassisIds, is_void
from ...topology.sources.lldp_links import switch_links
from ...topology.sources.wiring import is_host_port
from ..hardware_ids import hardware_id
from .host_ports import FleetPorts
from .measured import Box, Measured, Socket
from .port_names import port_name

_UNNAMED = "(no port id)"


def add_lldp(measured: Measured, fleet: FleetPorts, paths: Sequence[str], state: State) -> None:
    heard_by = {
        name: heard for name, member in fleet.members.items() if (heard := _fresh_answer(member, state)) is not None
    }
    tables = []
    for table in (table for path in paths for table in parse_tables(read_input(path), path)):
        if not (host := fleet.index.by_own_name(table.owner)):
            tables.append(table)
        elif table.neighbours and not heard_by.get(host):
            heard_by[host] = table.neighbours
    ids = ChassisIds(link for links in (*heard_by.values(), *(each.neighbours for each in tables)) for link in links)
    heard_by = {host: ids.settled(host, links) for host, links in heard_by.items()}
    tables = [each._replace(neighbours=ids.settled(each.owner, switch_links(each.neighbours))) for each in tables]
    hearing = _Hearing(measured, fleet, [*heard_by.values(), *(table.neighbours for table in tables)])
    owners = [hearing.owner_of(table, ids) for table in tables]
    for host, links in heard_by.items():
        hearing.add(fleet.boxes[host], links)
    for owner, table in zip(owners, tables, strict=True):
        if table.neighbours:  # a collector saves an empty table for a device without lldpd
            hearing.add(owner, table.neighbours)


def _fresh_answer(member: Member, state: State) -> Sequence[Neighbour] | None:
    """Discovery asks lldpd after it stores the facts. So an answer that is older than they are was not renewed."""
    try:
        seen = lldp_seen(state, member.name)
        record = load_lldp(state, member.name) if seen and member.record and seen >= member.record.seen else None
    except DamagedFileError:
        return None
    return record.neighbours if record and member.answered else None


class _Hearing:
    def __init__(self, measured: Measured, fleet: FleetPorts, tables: Sequence[Sequence[Neighbour]]) -> None:
        self._measured, self._fleet = measured, fleet
        self._boxes: dict[str, Box] = {}  # by chassis id
        links = (link for table in tables for link in table if not fleet.index.by_own_name(link.name or ""))
        for chassis_id, heard in grouped(links, lambda link: link.chassis_id).items():
            names = sorted({link.name for link in heard if link.name and not is_placeholder(link.name)})
            self._new_box(chassis_id, names, is_host=all(is_host_port(link.port) for link in heard))
        self._by_name = HostIndex(HostNames(chassis_id, box.aliases) for chassis_id, box in self._boxes.items())

    def _new_box(self, chassis_id: str, names: Sequence[str], is_host: bool) -> Box:
        name = names[0] if names else chassis_id
        box = Box(name, "stranger" if is_host else "switch", "LLDP", tuple(names), hardware_id(chassis_id))
        self._boxes[chassis_id] = box
        self._measured.others.append(box)
        return box

    def owner_of(self, table: Table, ids: ChassisIds) -> Box:
        stated = None if is_void(table.chassis_id) else ids.of(table.chassis_id)
        chassis_id = stated or self._by_name.by_own_name(table.owner) or table.owner
        box = self._boxes.get(chassis_id) or self._new_box(chassis_id, [table.owner], is_host=False)
        box.aliases += (table.owner,)
        return box

    def add(self, owner: Box, links: Sequence[Neighbour]) -> None:
        for interface, peer, port in self._cables(owner, links):
            is_told = peer.is_listed and self._confirm(owner, interface, peer, port)
            # A host's own report counts for more than a saved table.
            if not (is_told or (peer.kind == "host" and peer.is_listed)):
                self._measured.connect(owner.learn(interface), self._socket(peer, port))
            self._measured.heard.add(peer)
        owner.is_listed = True
        self._measured.heard.add(owner)

    def _cables(self, owner: Box, links: Sequence[Neighbour]) -> Iterator[tuple[str, Box, str]]:
        """One for each interface, though it may hear several, and physical interfaces before virtual functions."""
        physical = {port.label for port in self._fleet.of(owner.name)} if owner.kind == "host" else set()
        by_interface = grouped(links, lambda link: link.interface)
        for interface in sorted(by_interface, key=lambda name: name not in physical):
            heard = [(self._box_of(link), link.port or _UNNAMED) for link in by_interface[interface]]
            heard = [(box, port) for box, port in heard if box is not owner or owner.kind == "switch"]
            if heard:
                yield interface, *min(heard, key=lambda each: each[0].kind != "switch")

    def _box_of(self, link: Neighbour) -> Box:
        host = self._fleet.index.by_own_name(link.name or "")
        return self._fleet.boxes[host] if host else self._boxes[link.chassis_id]

    def _socket(self, box: Box, port: str) -> Socket:
        own = self._fleet.named(box.name, port) if box.kind == "host" else ()
        return box.learn(own[0].label if len(own) == 1 else port)

    def _confirm(self, owner: Box, interface: str, peer: Box, port: str) -> bool:
        """Whether the peer has told of this cable. The name that a port sends need not be the one in its own table."""
        peers = self._measured.peers
        told = [each for each in self._measured.sockets[owner] if peers[each].box is peer]
        far = self._socket(peer, port) if peer.kind == "host" else Socket(peer, peer.ports.get(port_name(port), ""))
        same = [each for each in told if port_name(each.port) == port_name(interface) or peers[each] == far]
        if same:
            owner.learn(same[0].port, interface)
            peer.learn(peers[same[0]].port, port)
        return bool(same)
