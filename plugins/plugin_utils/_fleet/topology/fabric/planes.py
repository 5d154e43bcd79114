"""Splits switches into fabrics, and ranks them so that a host on several is placed by its compute fabric."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from .overlap import Neighbours, Plugs, RailEvidence, connected_parts

_SIDE_FABRIC = re.compile(r"stor|lustre|gpfs|mgmt|oob", re.IGNORECASE)
_TWIN_SHARE = 0.7  # of their hosts, for leaves in different planes
_WIDTH_TOLERANCE = 1.5

Fabric = frozenset[str]


def ranked_fabrics(plugs: Plugs, neighbours: Neighbours, names: Mapping[str, str]) -> list[Fabric]:
    """The fabrics that have hosts, the likeliest compute fabric first."""
    evidence = RailEvidence(plugs.values())
    parts = connected_parts(evidence.hosts, neighbours)
    fabrics = _join_planes(parts, _widths(parts, plugs), evidence, names)
    widths = _widths(fabrics, plugs)

    def rank(fabric: Fabric) -> tuple[bool, float, int, int, str]:
        leaves = sum(switch in evidence.hosts for switch in fabric)
        return _is_side_fabric(fabric, names), -widths[fabric], -leaves, -len(fabric), min(fabric)

    return sorted(fabrics, key=rank)


def _is_side_fabric(fabric: Fabric, names: Mapping[str, str]) -> bool:
    return 2 * sum(bool(_SIDE_FABRIC.search(names.get(switch, ""))) for switch in fabric) > len(fabric)


def _widths(fabrics: Sequence[Fabric], plugs: Plugs) -> dict[Fabric, float]:
    """How many cables a host has to each fabric, on average over the hosts that have a choice."""
    fabric_of = {switch: fabric for fabric in fabrics for switch in fabric}
    shares = defaultdict(list)
    for switches in plugs.values() if len(fabrics) > 1 else ():
        own: Counter[Fabric] = Counter()
        for switch, cables in switches.items():
            own[fabric_of[switch]] += cables
        for fabric, width in own.items() if len(own) > 1 else ():
            shares[fabric].append(width)
    return {fabric: fmean(shares[fabric] or [0]) for fabric in fabrics}


def _join_planes(
    parts: Sequence[Fabric], widths: Mapping[Fabric, float], evidence: RailEvidence, names: Mapping[str, str]
) -> list[Fabric]:
    """Unlinked parts are planes of one fabric if they are as wide as each other and group the hosts alike."""
    part_of = {switch: part for part in parts for switch in part}
    leaves = Counter(part_of[switch] for switch in evidence.hosts)
    twins: defaultdict[Fabric, Counter[Fabric]] = defaultdict(Counter)
    for switch in evidence.hosts:
        twins[part_of[switch]].update({part_of[other] for other in evidence.rails_of(switch, _TWIN_SHARE)})
    is_side = {part: _is_side_fabric(part, names) for part in parts}

    def are_planes(one: Fabric, other: Fabric) -> bool:
        narrow, wide = sorted((widths[one], widths[other]))
        mirrored = 2 * twins[one][other] >= leaves[one] and 2 * twins[other][one] >= leaves[other]
        return mirrored and wide < _WIDTH_TOLERANCE * narrow and is_side[one] == is_side[other]

    free, fabrics = set(parts), []
    for seed in parts:
        if seed in free:
            planes = [seed]
            for other in sorted(twins[seed].keys() & free, key=min):
                if other != seed and all(are_planes(plane, other) for plane in planes):
                    planes.append(other)
            free.difference_update(planes)
            fabrics.append(seed.union(*planes))
    return fabrics
