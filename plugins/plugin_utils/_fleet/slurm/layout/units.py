"""Sorts hosts into domains and units, and domains by nearness."""

from __future__ import annotations

from collections import Counter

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
