"""Reads saved replies of NetQ: its topology graph, and NMX's list of compute nodes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from ......module_utils._node.base.errors import RackwiseError
from ......module_utils._node.base.values import refuse
from ....inputs.files import json_records
from ....model.placement import Placement
from ..claims import PlaceClaim
from ..wiring import Wiring
from .replies import Reply

_UNCLASSIFIED = -1


@dataclass
class NetqReplies:
    wiring: Wiring = field(default_factory=Wiring)
    domains: list[PlaceClaim] = field(default_factory=list)

    def read(self, text: str, path: str) -> None:
        records = json_records(text, path)
        if not records:
            raise RackwiseError(f"{path}: there is no topology graph and no compute node in it")
        for number, data in enumerate(records, 1):
            reply = Reply(data, f"{path}, record {number}")
            if reply.has("nodes") and reply.has("links"):
                self._read_graph(reply)
            elif reply.has("DomainUUID") or reply.has("GpuIDList"):
                self._read_compute_node(reply)
            else:
                raise RackwiseError(
                    f"{reply.where}: neither a topology graph, with nodes and links, "
                    "nor a compute node, with Name and DomainUUID"
                )

    def _read_compute_node(self, node: Reply) -> None:
        domain = node.optional_name("DomainUUID")
        if domain and domain.strip("0-"):  # the nil UUID is no domain
            name = node.optional_name("Name") or node.name("ID")
            self.domains.append(PlaceClaim((name,), Placement(domain=domain), node.where))

    def _read_graph(self, graph: Reply) -> None:
        nodes = (node for group in graph.parts("nodes") for node in group.parts("compounded_nodes"))
        devices = {node.name("id"): _read_device(node) for node in nodes}
        if not devices:
            raise RackwiseError(f"{graph.where}: the graph has no compounded_nodes; ask for subgroupNestingDepth 2")
        for link in graph.parts("links"):
            ends = [end.partition(":")[0] for end in link.name("id").split("-*-")]
            if len(ends) != 2:
                raise refuse(link.name("id"), link.where, "an id such as node1-*-node2")
            if ends[0] in devices and ends[1] in devices:
                self._connect(*sorted(devices[end] for end in ends))

    def _connect(self, lower: _GraphNode, upper: _GraphNode) -> None:
        if lower.is_switch and lower.tier != upper.tier:
            self.wiring.link(lower.name, upper.name)
        elif upper.is_switch and not lower.is_switch:
            self.wiring.attach(lower.name, upper.name)


class _GraphNode(NamedTuple):
    is_switch: bool
    tier: int
    name: str


def _read_device(node: Reply) -> _GraphNode:
    tier = node.raw("tier")
    if not isinstance(tier, int):
        raise refuse(tier, f"{node.where}: tier", "a whole number")
    return _GraphNode(tier != _UNCLASSIFIED or node.raw("device_type") == "switch", tier, node.name("name"))
