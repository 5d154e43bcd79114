"""Picks, from all that a device hears over LLDP, the links that belong to the fabric."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase

from .....module_utils._node.model.lldp_formats import Neighbour
from ...model.host_index import HostIndex
from ...state.lldp import LldpRecord
from .wiring import is_host_port, is_management

MANAGEMENT_MBPS = 1000

_MANAGEMENT_PORTS = ("eth0", "em0", "fxp0", "me0", "ma1")


def host_links(record: LldpRecord, index: HostIndex) -> tuple[list[Neighbour], list[Neighbour]]:
    """A host's links to its leaves, and the slow ones that it has beside them."""
    # Virtual functions hear each other, under whatever name the host gives to lldpd.
    heard = {(each.interface, each.port, each.chassis_id) for each in record.neighbours}
    itself = {chassis for near, far, chassis in heard if near != far and (far, near, chassis) in heard}
    links = [
        each for each in record.neighbours if each.chassis_id not in itself and not index.by_own_name(each.name or "")
    ]
    if record.interfaces:
        return [each for each in links if any(fnmatchcase(each.interface, glob) for glob in record.interfaces)], []
    links = [each for each in links if not is_management(each.name, each.interface)]
    if record.roce_gbps:
        rates = {each: record.roce_gbps[each.interface] for each in links if each.interface in record.roce_gbps}
        fastest = max(rates.values(), default=0)
        chosen = [each for each, rate in rates.items() if rate == fastest]
    else:
        chosen = [each for each in links if not is_slow(each)] or links
        chosen = [each for each in chosen if not is_host_port(each.port)] or chosen
    return chosen, [each for each in links if chosen and is_slow(each) and each not in chosen]


def switch_links(neighbours: Sequence[Neighbour]) -> list[Neighbour]:
    """All but the management port. Where every port is called ethN, eth0 is one like any other."""
    has_front_ports = any(not is_host_port(each.interface) for each in neighbours)
    return [
        each
        for each in neighbours
        if not is_management(each.interface, each.port)
        and not (has_front_ports and each.interface in _MANAGEMENT_PORTS)
    ]


def is_slow(link: Neighbour) -> bool:
    return link.speed_mbps is not None and link.speed_mbps <= MANAGEMENT_MBPS
