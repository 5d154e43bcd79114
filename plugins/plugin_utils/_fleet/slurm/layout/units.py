"""Sorts hosts into domains and units, and domains by nearness."""

from __future__ import annotations

from collections import Counter, defaultdict

from .....module_utils._node.base.ordering import natural_key
from ...inputs.hostlist import check_names, in_order
from ...model.layout import NO_SUB_DOMAIN
from ...model.placement import Placements

Units = dict[str, list[str]]  # one domain's hosts, by unit
Domains = dict[str, Units]


def sort_into_domains(placements: Placements) -> tuple[Domains, list[str]]:
    """The domains, with near ones side by side, and the hosts that have none."""
    found: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    left_out = []
    for host, place in placements.items():
        if place.domain is None:
            left_out.append(host)
        else:
            found[place.domain][place.sub_domain or NO_SUB_DOMAIN].append(host)

    domains = {}
    for domain in sorted(found, key=natural_key):
        units = found[domain]
        domains[domain] = {unit: in_order(units[unit]) for unit in sorted(units, key=_unit_key)}
        for hosts in units.values():
            check_names(hosts)
    return _by_nearness(domains, placements), in_order(left_out)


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
