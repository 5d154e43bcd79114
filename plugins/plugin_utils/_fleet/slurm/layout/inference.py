"""Chooses block sizes for a user who gives none."""

from __future__ import annotations

from collections import Counter

from ...inputs.block_sizes import MAX_BASE, MAX_WIDTH, power_of_two, widths_of
from ...model.layout import NO_SUB_DOMAIN, BlockLayout
from ...model.placement import Placements
from .compare import homes
from .options import BlockOptions
from .packing import Packer
from .units import Domains


def infer_sizes(domains: Domains, options: BlockOptions, previous: BlockLayout | None) -> tuple[int, ...]:
    """The earlier sizes while they hold every domain. Otherwise the usual unit, and a size for the largest domain."""

    def widest_domain(base: int) -> int:
        return max(map(Packer(base, options.spare_hosts, options.combine_units).count_blocks, domains.values()))

    base = usual_unit(domains)
    if previous and previous.planned_sizes:
        earlier = _earlier_sizes(previous, base)
        if widest_domain(earlier[0]) <= widths_of(earlier)[-1]:
            return earlier
        # A larger first size would merge the blocks of a unit that has several.
        base = earlier[0] if _splits_a_unit(previous, domains) else max(base, earlier[0])
    width = min(power_of_two(widest_domain(base)), MAX_WIDTH)
    return (base, base * width) if width > 1 else (base,)


def _earlier_sizes(layout: BlockLayout, usual: int) -> tuple[int, ...]:
    """A layout's sizes. A file's first size may be below its blocks', as old Slurm demands; that would split them."""
    if layout.naming:  # ours, with the sizes as they were planned
        return layout.planned_sizes
    fullest = max((len(block.hosts) for block in layout.blocks), default=0)
    base = max(layout.planned_sizes[0], min(usual, fullest))
    return tuple(base * width for width in widths_of(layout.planned_sizes))


def _splits_a_unit(layout: BlockLayout, domains: Domains) -> bool:
    home = homes(layout)
    unit_hosts = (hosts for units in domains.values() for hosts in units.values())
    return any(len({home[host] for host in hosts if host in home}) > 1 for hosts in unit_hosts)


def outgrown_by(domains: Domains, base: int) -> int | None:
    """The size of the usual unit, if blocks of ``base`` hosts split it unevenly."""
    usual = usual_unit(domains)
    return usual if usual > base and usual % base else None


def sizes_proved_wrong(layout: BlockLayout, placements: Placements) -> bool:
    """Whether the layout's sizes suited its units only while these lacked hosts that they now have."""
    if not layout.planned_sizes or any(len(block.units) > 1 for block in layout.blocks):
        return False
    then: dict[str, dict[str, list[str]]] = {}
    for block in layout.blocks:
        if block.domain and block.units and block.hosts:
            then.setdefault(block.domain, {}).setdefault(block.units[0], []).extend(block.hosts)
    now = {domain: {unit: list(hosts) for unit, hosts in units.items()} for domain, units in then.items()}
    placed = homes(layout)
    for host, place in placements.items():
        if place.domain and host not in placed:
            now.get(place.domain, {}).get(place.sub_domain or NO_SUB_DOMAIN, []).append(host)
    base = layout.planned_sizes[0]
    return now != then and outgrown_by(then, base) is None and outgrown_by(now, base) is not None


def usual_unit(domains: Domains) -> int:
    """The commonest size, and the larger among equals. Stragglers, such as lone hosts, have no say.

    Where most racks lack a host or two, the full size still counts if a third of them have it.
    """
    unit_sizes = [len(hosts) for units in domains.values() for hosts in units.values()]
    least = sum(unit_sizes) / len(unit_sizes) / 2
    counts = Counter(size for size in unit_sizes if size >= least)
    commonest = max(counts, key=lambda size: (counts[size], size))
    full = [size for size in counts if 0 <= size - commonest <= size // 8 and 3 * counts[size] >= counts.total()]
    return min(max(full, default=commonest), MAX_BASE)
