"""Which of a host's ports is cabled to which leaf."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from .placement import Placements
from .record import Record


class Plug(NamedTuple):
    leaf: str
    name: str | None = None  # the adapter's, or failing that what the source calls it
    address: str | None = None
    port: int = 1
    is_rail: bool = False  # it was up at the last look, on the fabric that places its host

    def is_on(self, name: str | None, address: str | None, port: int | None) -> bool:
        """The address decides where there is one, since names shift when an adapter drops out."""
        is_same = self.address == address if self.address and address else self.name == name
        return is_same and port in (None, self.port)


class Plugged(NamedTuple):
    group: str  # of leaves, as the source that saw the cables has it
    plugs: tuple[Plug, ...]


class CableEnd(NamedTuple):
    """A host's end of a cable, in its source's terms."""

    switch: str  # its id
    name: str | None
    port: int = 1
    guids: tuple[int, ...] = ()


def plug_in(
    ends: Mapping[str, Iterable[CableEnd]],
    records: Mapping[str, Record | None],
    switches: Mapping[str, str],
    placements: Placements,
    rails: Mapping[str, Collection[str]],
) -> dict[str, Plugged]:
    """``switches`` gives their names by id, and ``rails`` the ids of each host's on the fabric that places it."""
    uses = Counter(switches.values())
    leaves = {switch: name if name and uses[name] == 1 else switch for switch, name in switches.items()}
    wiring = {}
    for host in ends.keys() & placements.keys():
        record = records.get(host)
        ports = {key: port for port in (record.ports if record else ()) for key in port.keys}
        plugs = set()
        for end in ends[host]:
            leaf, is_rail = leaves.get(end.switch, end.switch), end.switch in rails.get(host, ())
            if own := next((ports[key] for key in end.guids or (end.name,) if key in ports), None):
                plugs.add(Plug(leaf, own.name, own.address, end.port if end.guids else own.number, is_rail))
            elif end.name:
                plugs.add(Plug(leaf, end.name, None, end.port, is_rail))
        if plugs and placements[host].fabric:
            wiring[host] = Plugged(placements[host].fabric[0], _unambiguous(plugs))
    return wiring


def _unambiguous(plugs: Collection[Plug]) -> tuple[Plug, ...]:
    """Ports that bear the same name can't be told apart."""
    uses = Counter((plug.name, plug.port) for plug in plugs)
    return in_port_order(plug for plug in plugs if uses[plug.name, plug.port] == 1)


def in_port_order(plugs: Iterable[Plug]) -> tuple[Plug, ...]:
    return tuple(sorted(plugs, key=lambda plug: (plug.name or "", plug.port, plug.address or "")))
