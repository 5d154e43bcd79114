"""The fleet as a graph, for other programs to draw or search."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from .placement import Placement, Placements

Node = tuple[str, str]  # its kind and its name


def fleet_graph(placements: Placements) -> dict[str, object]:
    """Nodes and edges as NetworkX and d3 read them. Each edge leads from a part to what holds it."""
    nodes: dict[Node, None] = {}
    edges: dict[tuple[Node, Node], None] = {}
    for host, place in placements.items():
        for chain in _chains(place):
            path = [("host", host), *chain]
            nodes.update(dict.fromkeys(path))
            edges.update(dict.fromkeys(itertools.pairwise(path)))
    return {
        "directed": True,
        "multigraph": False,
        "nodes": [{"id": ":".join(node), "kind": node[0], "name": node[1]} for node in nodes],
        "edges": [{"source": ":".join(part), "target": ":".join(whole)} for part, whole in edges],
    }


def _chains(place: Placement) -> Iterator[list[Node]]:
    yield [("switch", switch) for switch in place.fabric]
    if place.domain:
        # Sub-domains of different domains may share a name.
        part = place.sub_domain and f"{place.domain}/{place.sub_domain.removeprefix(f'{place.domain}.')}"
        yield [*([("sub_domain", part)] if part else []), ("domain", place.domain)]
    if place.rack:
        yield [("rack", place.rack)]
