"""Cables between named devices, collected one at a time and then folded into tiers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from ...model.placement import Placements
from ...model.plugs import CableEnd, Plugged, plug_in
from ...model.source_answer import SourceAnswer
from ..fabric.tiers import Cabling, place_hosts
from .claims import PlaceClaim, join_claims
from .survey import Survey

_MANAGEMENT = re.compile(r"mgmt|management|ipmi|idrac|out.of.band|(?<![a-z])(oob|bmc|ilo|mgt)(?![a-z])", re.IGNORECASE)
_HOST_PORT = re.compile(r"en[opsxP][0-9a-f]|eth[0-9_][^/]*$|ibp?[0-9]|bond[0-9]|mlx[0-9]|([0-9a-f]{2}:){5}")


def is_management(*names: str | None) -> bool:
    """Whether the name of a switch, a port or a network says so."""
    return any(_MANAGEMENT.search(name) for name in names if name)


def is_host_port(name: str | None) -> bool:
    """Whether a port is called as a server's are, and a switch's are not."""
    return bool(name and _HOST_PORT.match(name))


def name_series(name: str) -> str:
    """What names that differ only in their numbers share."""
    return re.sub(r"[0-9]+", "0", name.partition(".")[0].casefold())


@dataclass
class Wiring:
    """A switch's id is its name, unless ``names`` gives it another."""

    names: dict[str, str] = field(default_factory=dict)
    links: set[tuple[str, str]] = field(default_factory=set)
    plugs: set[tuple[str, str]] = field(default_factory=set)  # a host's name in any spelling, and a switch
    ends: list[tuple[str, CableEnd]] = field(default_factory=list)  # of the plugs whose port is named

    def link(self, one: str, other: str) -> None:
        self.links.add((one, other))

    def attach(self, host: str, switch: str, port: str | None = None) -> None:
        self.plugs.add((host, switch))
        if port:
            self.ends.append((host, CableEnd(switch, port)))

    def plugged(
        self, survey: Survey, placements: Placements, rails: Mapping[str, Collection[str]]
    ) -> dict[str, Plugged]:
        ends = defaultdict(list)
        for name, end in self.ends:
            if host := survey.index.by_name(name):
                ends[host].append(end)
        return plug_in(ends, survey.records, self.names, placements, rails)

    def finding(self, survey: Survey, source: str, claims: Iterable[PlaceClaim] = ()) -> SourceAnswer:
        """The hosts' switches, together with what the source claims of their other fields."""
        hosts: dict[str, set[str]] = defaultdict(set)
        strangers: dict[str, set[str]] = defaultdict(set)
        for name, switch in self.plugs:
            host = survey.index.by_name(name)
            (hosts[host] if host else strangers[name]).add(switch)
        ids = {switch for __, switch in self.plugs}.union(*self.links)
        switches = {switch: self.names.get(switch, switch) for switch in ids}
        tiers = place_hosts(Cabling(switches, self.links, hosts, strangers), survey.previous)
        cabled = (PlaceClaim((host,), place, source) for host, place in tiers.placements.items())
        found = join_claims([*claims, *cabled], survey.index, source, strangers)
        wiring = self.plugged(survey, tiers.placements, tiers.rails)
        return replace(found, notes=(*found.notes, *tiers.notes), wiring=wiring, switch_groups=tiers.switch_groups)
