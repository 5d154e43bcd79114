"""Leaf groups from the subnets that RoCE hosts share. Each subnet stands for one rail's leaf."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .....module_utils._node.base.errors import RackwiseError
from .....module_utils._node.base.parsing import attempt
from .....module_utils._node.base.values import as_bool, as_int, as_items, refuse, spelling
from ...inputs.hostlist import abridge
from ...inputs.variables import PREFIX, Variables
from ...model.source_answer import SourceAnswer
from .survey import Source, Survey
from .wiring import Wiring

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

_EVERYTHING = (ipaddress.ip_network("0.0.0.0/0"), ipaddress.ip_network("::/0"))


def configure(variables: Variables) -> Source | None:
    ranges = variables.get("rail_subnets", _as_ranges, ())
    prefix_length = variables.get("rail_prefix_length", _as_prefix_length, None)
    if prefix_length and variables.raw("rail_subnets") is None:
        raise RackwiseError(f"{PREFIX}rail_prefix_length needs {PREFIX}rail_subnets")
    return _Rails(ranges, prefix_length).find if ranges else None


def _as_ranges(value: object, where: str) -> tuple[Network, ...]:
    if isinstance(value, int) or (isinstance(value, str) and value.isalpha()):
        return _EVERYTHING if as_bool(value, where) else ()
    try:
        return tuple(ipaddress.ip_network(spelling(item).strip()) for item in as_items(value, where))
    except ValueError as error:
        raise refuse(value, where, f"true, or address ranges such as 10.0.0.0/8 ({error})") from None


def _as_prefix_length(value: object, where: str) -> int:
    length = as_int(value.removeprefix("/") if isinstance(value, str) else value, where, least=1)
    if length > 126:
        raise refuse(value, where, "a prefix length of at most 126")
    return length


@dataclass(frozen=True)
class _Rails:
    ranges: tuple[Network, ...]
    prefix_length: int | None  # for IPv4 up to 32, and above that for IPv6

    def find(self, survey: Survey) -> SourceAnswer:
        wiring, undecided, lone = Wiring(), set(), set()
        for member in survey.members:
            subnets = set(self._subnets(member.record.roce_addresses)) if member.record else set()
            shared = [subnet for subnet in subnets if subnet.num_addresses > 2]
            for subnet in shared:
                wiring.attach(member.name, f"net-{subnet.network_address}-{subnet.prefixlen}".replace(":", "."))
            if not shared:  # the addresses go when a driver does
                undecided.add(member.name)
                lone.update([member.name] if subnets else [])
        found = wiring.finding(survey, "rails")
        note = f"Set {PREFIX}rail_prefix_length: the RoCE addresses of {abridge(lone)} show no subnet that hosts share."
        return replace(found, undecided=undecided, notes=(*found.notes, note) if lone else found.notes)

    def _subnets(self, addresses: tuple[str, ...]) -> Iterator[Network]:
        for interface in filter(None, (attempt(ipaddress.ip_interface, address) for address in addresses)):
            if not interface.is_link_local and any(interface.ip in each for each in self.ranges):
                if self.prefix_length and (self.prefix_length > 32) == (interface.version == 6):
                    yield ipaddress.ip_network((interface.ip, self.prefix_length), strict=False)
                else:
                    yield interface.network
