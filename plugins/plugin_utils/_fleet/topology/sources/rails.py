"""Leaf groups from the subnets that RoCE hosts share. Each subnet stands for one rail's leaf."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from .....module_utils._node.base.errors import RackwiseError
from .....module_utils._node.base.parsing import attempt
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...inputs.syntaxes import Network
from ...inputs.variables import Variables
from ...model.source_answer import SourceAnswer
from .survey import Source, Survey
from .wiring import Wiring


def configure(variables: Variables) -> Source | None:
    ranges, prefix_length = variables.rail_subnets, variables.rail_prefix_length
    if prefix_length and ranges is None:
        raise RackwiseError(f"{PREFIX}rail_prefix_length needs {PREFIX}rail_subnets")
    return partial(_find, ranges, prefix_length) if ranges else None


def _find(ranges: Sequence[Network], prefix_length: int | None, survey: Survey) -> SourceAnswer:
    wiring, undecided, lone = Wiring(), set(), set()
    for member in survey.members:
        subnets = set(_subnets(member.record.roce_addresses, ranges, prefix_length)) if member.record else set()
        shared = [subnet for subnet in subnets if subnet.num_addresses > 2]
        for subnet in shared:
            wiring.attach(member.name, f"net-{subnet.network_address}-{subnet.prefixlen}".replace(":", "."))
        if not shared:  # the addresses go when a driver does
            undecided.add(member.name)
            lone.update([member.name] if subnets else [])
    found = wiring.finding(survey, "rails")
    note = f"Set {PREFIX}rail_prefix_length: the RoCE addresses of {abridge(lone)} show no subnet that hosts share."
    return replace(found, undecided=undecided, notes=(*found.notes, note) if lone else found.notes)


def _subnets(addresses: Sequence[str], ranges: Sequence[Network], prefix_length: int | None) -> Iterator[Network]:
    """A ``prefix_length`` is for IPv4 up to 32, and above that for IPv6."""
    for interface in filter(None, (attempt(ipaddress.ip_interface, address) for address in addresses)):
        if not interface.is_link_local and any(interface.ip in each for each in ranges):
            if prefix_length and (prefix_length > 32) == (interface.version == 6):
                yield ipaddress.ip_network((interface.ip, prefix_length), strict=False)
            else:
                yield interface.network
