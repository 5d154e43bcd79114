"""Gives each device that LLDP shows one id. A chassis id is meant to be that, and is not always."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from .....module_utils._node.base.ordering import grouped
from .....module_utils._node.model.lldp_formats import Neighbour
from ...model.placeholders import is_placeholder


class ChassisIds:
    """Cisco's Nexus sends each port's own address as its chassis id. Only its name then shows that it is one switch."""

    def __init__(self, heard: Iterable[Neighbour]) -> None:
        self._joined: dict[str, str] = {}
        self.namesakes: set[str] = set()  # real names that several devices bear
        named = (each for each in heard if not is_placeholder(each.name or "") and not is_void(each.chassis_id))
        for name, links in grouped(named, lambda each: (each.name or "").casefold()).items():
            # CDP, and a table without ids, give the name for the id.
            if not _are_ports_of_one([each for each in links if each.chassis_id.partition("(")[0] != name]):
                self.namesakes.add(name)
            elif len(ids := {each.chassis_id for each in links}) > 1:
                self._joined.update(dict.fromkeys(ids, name))

    def of(self, chassis_id: str) -> str:
        return self._joined.get(chassis_id, chassis_id)

    def settled(self, listener: str, neighbours: Iterable[Neighbour]) -> list[Neighbour]:
        """A neighbour with neither an id nor a name of its own is known only by the port that hears it."""

        def identity(link: Neighbour) -> str:
            if not is_void(link.chassis_id):
                return self.of(link.chassis_id)
            name = link.name or ""
            return f"{listener}-{link.interface}" if is_placeholder(name) else name.casefold()

        return [
            link if (own := identity(link)) == link.chassis_id else replace(link, chassis_id=own) for link in neighbours
        ]


def is_void(chassis_id: str) -> bool:
    return is_placeholder(chassis_id) or not chassis_id.strip("0:.-") or chassis_id == "127.0.0.1"


def _are_ports_of_one(links: Sequence[Neighbour]) -> bool:
    """Not if an id comes from several ports, as a true chassis id does, nor if a port sends several ids."""
    ids = {each.chassis_id for each in links}
    # A port may be known only by its description, which others can share. Its own address tells it from them.
    ports = {
        (each.chassis_id, (each.port, each.chassis_id_is_port and each.chassis_id))
        for each in links
        if each.port and each.port[-1].isdigit()
    }
    return len(ids) < 2 or len(ports) == len(dict(ports)) == len({port for __, port in ports})
