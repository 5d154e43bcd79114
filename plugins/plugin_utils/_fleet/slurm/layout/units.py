"""Sorts hosts into domains and units, and domains by nearness."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Set

from .....module_utils._node.base.ordering import grouped, natural_key
from ...inputs.hostlist import check_names, in_order
from ...model.layout import NO_SUB_DOMAIN
from ...model.placement import Placements

Units = dict[str, list[str]]  # one domain's hosts, by unit
Domains = dict[str, Units]


def sort_into_domains(placements: Placements) -> tuple[Domains, list[str]]:
    """The domains, with near ones side by side, and the hosts that have none."""
    by_domain = grouped(placements, lambda host: placements[host].domain)
    domains = {}
    for domain in sorted((name for name in by_domain if name is not None), key=natural_key):
        check_names(by_domain[domain])
        units = grouped(by_domain[domain], lambda host: placements[host].sub_domain or NO_SUB_DOMAIN)
        domains[domain] = {unit: in_order(units[unit]) for unit in sorted(units, key=_unit_key)}
    return _by_nearness(domains, placements), in_order(by_domain.get(None, []))


def with_rack_mates(domains: Domains, placements: Placements, silent: Set[str]) -> Domains:
    """The units as they will be once the ``silent`` hosts have joined the one unit that is in their rack."""
    waiting = grouped((host for host in silent if host in placements), lambda host: placements[host].rack)
    if not any(waiting):
        return domains
    in_rack = defaultdict(set)
    for place in placements.values():
        if place.domain and place.rack:
            in_rack[place.rack].add((place.domain, place.sub_domain or NO_SUB_DOMAIN))
    expected = {domain: dict(units) for domain, units in domains.items()}
    for rack, units in in_rack.items():
        if len(units) == 1:
            [(domain, unit)] = units
            mates = (host for host in waiting.get(rack, ()) if not placements[host].domain)
            expected[domain][unit] = [*expected[domain][unit], *mates]
    return expected


def _unit_key(unit: str) -> tuple[bool, tuple[list[str | int], str]]:
    return unit == NO_SUB_DOMAIN, natural_key(unit)


def _by_nearness(domains: Domains, placements: Placements) -> Domains:
    """Walk the fabric from the top. Of two branches, the one that holds the first domain by name goes first."""
    first_below: dict[tuple[str, ...], int] = {}
    keys = {}
    for rank, (domain, units) in enumerate(domains.items()):
        fabrics = Counter([placements[host].fabric for hosts in units.values() for host in hosts])
        path = max(fabrics, key=lambda fabric: (bool(fabric), fabrics[fabric]))[::-1]
        keys[domain] = [*(first_below.setdefault(path[: depth + 1], rank) for depth in range(len(path))), rank]
    return {domain: domains[domain] for domain in sorted(domains, key=keys.__getitem__)}
