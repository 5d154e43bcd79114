"""From cables to each host's tiers of switches, whichever way the cables were learnt."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence, Set
from types import MappingProxyType
from typing import NamedTuple

from ...inputs.hostlist import abridge, in_order
from ...model.placement import Placement, Placements
from ...model.source_answer import Folded
from .levels import Group, group_hosts
from .naming import propose_names, settle_names, usable_names
from .overlap import Neighbours, Plugs
from .planes import ranked_fabrics


class Cabling(NamedTuple):
    switches: Mapping[str, str]  # by stable id: the name that the switch gives itself, or ""
    links: Set[tuple[str, str]]  # switch ids, in either order
    hosts: Mapping[str, Set[str]]  # the ids of the switches that each is plugged into
    # Machines that get no place, but show which switches are leaves and which belong together.
    bystanders: Mapping[str, Set[str]]
    cables: Mapping[tuple[str, str], int] = MappingProxyType({})  # by host and switch, where there are several


class Tiers(NamedTuple):
    placements: dict[str, Placement]
    notes: tuple[str, ...]
    rails: Mapping[str, Collection[str]]  # each host's switches on the fabric that places it
    switch_groups: Mapping[str, Folded]  # by name


def place_hosts(cabling: Cabling, previous: Placements, *, expect_rails: bool = False) -> Tiers:
    """With ``expect_rails``, a fabric's only leaf is taken for the last of several, and does not give its name."""
    plugs, neighbours, own_names = _plugs(cabling), _neighbours(cabling), usable_names(cabling.switches)
    last_leaves = {host: place.fabric[0] for host, place in previous.items() if place.fabric}
    homes: dict[str, Group] = {}
    proposals: dict[Group, str] = {}
    rails: dict[str, Collection[str]] = {}
    strays = []
    for in_fabric in _by_fabric(plugs, neighbours, cabling.switches):
        nearest = group_hosts(in_fabric, neighbours, cabling.switches, last_leaves)
        proposals.update(propose_names(nearest, in_fabric, own_names, expect_rails))
        occupied = {switch for home in set(nearest.values()) if home.level == 0 for switch in home.switches}
        for host, home in nearest.items():
            if host in cabling.hosts and host not in homes:
                homes[host], rails[host] = home, in_fabric[host]
                if any(switch in occupied and switch not in home.switches for switch in in_fabric[host]):
                    strays.append(host)

    used = {group: proposals[group] for home in set(homes.values()) for group in home.path()}
    names = settle_names(used, homes, previous, own_names)
    places = {home: Placement(tuple(names[group] for group in home.path())) for home in set(homes.values())}
    note = "These hosts are cabled to more than one group of leaves, and are placed where most of their cables go: "
    placements = {host: places[homes[host]] for host in in_order(homes)}
    groups = _folded(names, neighbours, {switch: cabling.switches[switch] for switch in own_names})
    return Tiers(placements, (note + abridge(strays),) if strays else (), rails, groups)


def _folded(names: Mapping[Group, str], neighbours: Neighbours, own_names: Mapping[str, str]) -> dict[str, Folded]:
    in_tiers = {switch for group in names for switch in group.switches}

    def known_as(switches: Set[str]) -> tuple[str, ...]:
        return tuple(sorted({*switches, *(own_names[switch] for switch in switches if switch in own_names)}))

    def beyond(root: Group) -> set[str]:
        return {other for switch in root.switches for other in neighbours[switch]} - in_tiers

    return {
        name: Folded(known_as(group.switches), () if group.parent else known_as(beyond(group)))
        for group, name in names.items()
    }


def _plugs(cabling: Cabling) -> Plugs:
    # The space keeps a bystander apart from a host of the same name.
    plugs = {f"{name} ": dict.fromkeys(switches, 1) for name, switches in cabling.bystanders.items()}
    for host, switches in cabling.hosts.items():
        plugs[host] = {switch: cabling.cables.get((host, switch), 1) for switch in switches}
    return plugs


def _neighbours(cabling: Cabling) -> Neighbours:
    neighbours = defaultdict(set)
    for one, other in cabling.links:
        if one != other:
            neighbours[one].add(other)
            neighbours[other].add(one)
    return neighbours


def _by_fabric(plugs: Plugs, neighbours: Neighbours, names: Mapping[str, str]) -> Sequence[Plugs]:
    fabrics = ranked_fabrics(plugs, neighbours, names)
    rank = {switch: index for index, fabric in enumerate(fabrics) for switch in fabric}
    split: list[defaultdict[str, dict[str, int]]] = [defaultdict(dict) for __ in fabrics]
    for host, switches in plugs.items():
        for switch, cables in switches.items():
            split[rank[switch]][host][switch] = cables
    return split
