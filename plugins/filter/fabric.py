"""Filters that turn the output of ibnetdiscover into placements. Each is documented in the YAML file of its name."""

from __future__ import annotations

from collections.abc import Callable

from ansible.utils.display import Display

from ..module_utils._node.base.values import as_text
from ..plugin_utils._ansible.filter import as_filter
from ..plugin_utils._fleet.model.host_index import HostIndex
from ..plugin_utils._fleet.model.placement import plain_placement, read_placements
from ..plugin_utils._fleet.model.subnet import plain_subnet, read_subnet
from ..plugin_utils._fleet.topology.fabric.adapters import place_adapters
from ..plugin_utils._fleet.topology.fabric.ibnetdiscover import parse_ibnetdiscover
from ..plugin_utils._fleet.topology.fabric.identities import read_identities


@as_filter
def from_ibnetdiscover(text: object) -> dict[str, object]:
    return plain_subnet(parse_ibnetdiscover(as_text(text, "the input"), "the input"))


@as_filter
def fabric_placements(fabric: object, hosts: object = None, previous: object = None) -> dict[str, object]:
    index = None if hosts is None else HostIndex(read_identities(hosts, "hosts"))
    tiers = place_adapters(read_subnet(fabric, "fabric"), index, read_placements(previous or {}, "previous"))
    for note in tiers.notes:
        Display().warning(note)
    return {host: plain_placement(placement) for host, placement in tiers.placements.items()}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"from_ibnetdiscover": from_ibnetdiscover, "fabric_placements": fabric_placements}
