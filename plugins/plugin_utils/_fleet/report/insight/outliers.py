"""What sets a host apart from others of its hardware class."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .....module_utils._node.base.ordering import most_common, natural_key
from .hardware import PART_KINDS, Hardware

_FEWEST_HOSTS = 3
_ODD_SHARE = 0.25


class Outlier(NamedTuple):
    host: str
    what: str  # such as "NIC firmware" or "rail cabling"
    devices: tuple[str, ...]  # names or addresses; none if it is the whole host's
    value: str
    usual: str
    peers: int  # the hosts that have the usual value
    group: str  # what it was compared within


class _Build(NamedTuple):
    """Counts and product names are left out, since a fault changes them."""

    machine: str | None
    chip: str | None  # of most of its accelerators
    processor: str | None = None  # only where it has none


_Trait = tuple[str, object]  # what is compared, and among which devices
_Values = tuple[tuple[str | None, str], ...]  # a host's: each device, or None for the whole host, with its value


def find_outliers(hardware: Mapping[str, Hardware]) -> list[Outlier]:
    outliers: list[Outlier] = []
    for group, hosts in hardware_classes(hardware):
        traits: dict[_Trait, dict[_Values, list[str]]] = defaultdict(lambda: defaultdict(list))
        for host in hosts:
            for trait, values in _traits(hardware[host]).items():
                traits[trait][tuple(values)].append(host)
        for (what, _among), hosts_by_values in traits.items():
            outliers += _compare(what, hosts_by_values, group)
    return sorted(outliers, key=lambda each: (natural_key(each.host), each.what, each.devices))


def is_small_minority(odd: int, hosts: int) -> bool:
    """More are a second way of doing things, or an update that is under way."""
    return hosts >= _FEWEST_HOSTS and odd <= max(1, _ODD_SHARE * hosts)


def hardware_classes(hardware: Mapping[str, Hardware]) -> list[tuple[str, list[str]]]:
    """The hosts that ought to be alike: each class's name, and its hosts."""
    classes: dict[_Build, list[str]] = defaultdict(list)
    equipped: dict[_Build, Counter[_Build]] = defaultdict(Counter)  # by what they would be without accelerators
    for host, each in hardware.items():
        bare = _Build(each.machine, None, each.processor)
        chip = most_common(
            part.chip or part.product for part in each.parts if part.kind != "nic" and part.on_bus is not False
        )
        build = _Build(each.machine, chip) if chip else bare
        classes[build].append(host)
        if chip:
            equipped[bare][build] += 1

    # A few hosts without accelerators, among many of their kind that have them, have lost theirs.
    for bare, builds in equipped.items():
        build, count = max(builds.items(), key=lambda item: (item[1], item[0].chip or ""))
        if bare in classes and is_small_minority(len(classes[bare]), len(classes[bare]) + count):
            classes[build] += classes.pop(bare)
    return [(_class_name(build, [hardware[host] for host in hosts]), hosts) for build, hosts in classes.items()]


def _class_name(build: _Build, members: Sequence[Hardware]) -> str:
    return ", ".join(filter(None, [build.machine, most_common(each.description for each in members)]))


def _traits(hardware: Hardware) -> dict[_Trait, list[tuple[str | None, str]]]:
    """What is unknown is left out, as is the rate of a port that is down."""
    traits: dict[_Trait, list[tuple[str | None, str]]] = defaultdict(list)
    if hardware.bios:
        traits["BIOS", None] = [(None, hardware.bios)]
    for kind in PART_KINDS:
        name = kind.upper()
        parts = [part for part in hardware.parts if part.kind == kind and part.on_bus is not False]
        if kind not in hardware.unknown:
            traits[f"{name} count", None] = [(None, str(len(parts)))]
        for part in parts:
            device, chip = part.name or part.address, part.chip or part.product
            if part.driver:
                traits[f"{name} driver", chip] = [(None, part.driver)]
            if part.firmware:  # an adapter's is made for its board
                traits[f"{name} firmware", part.product if kind == "nic" else chip].append((device, part.firmware))
            if part.rate_gbps:
                traits["link rate", (chip, part.link_layer)].append((device, f"{part.rate_gbps:g} Gb/s"))
            if part.pcie_width:
                traits[f"{name} PCIe width", chip].append((device, f"x{part.pcie_width}"))
            if part.pcie_gts:
                traits[f"{name} PCIe speed", chip].append((device, f"{part.pcie_gts:g} GT/s"))
    return traits


def _compare(what: str, hosts: Mapping[_Values, Sequence[str]], group: str) -> Iterator[Outlier]:
    """Hosts are compared by how many devices have each value, not slot by slot.

    So a storage adapter that is slower on every host is not odd, and neither is a bus that is numbered otherwise.
    """
    total = sum(map(len, hosts.values()))
    tallies = {values: Counter(value for _device, value in values) for values in hosts}
    holders: Counter[tuple[str, int]] = Counter()  # the hosts that have a value at least so many times
    habits: Counter[tuple[str | None, str]] = Counter()  # the hosts that have it on that very device
    for values, tally in tallies.items():
        holders.update({(value, nth + 1): len(hosts[values]) for value in tally for nth in range(tally[value])})
        habits.update(dict.fromkeys(values, len(hosts[values])))
    usual = Counter(value for (value, _nth), count in holders.items() if 2 * count > total)

    for values, tally in tallies.items():
        lacking = usual - tally
        if not lacking:
            continue
        wanted = max(lacking, key=lambda value: (lacking[value], value))
        peers = holders[wanted, usual[wanted]]
        for value in tally:
            surplus = range(usual[value] + 1, tally[value] + 1)
            odd = sum(is_small_minority(holders[value, nth], total) for nth in surplus)
            rarest = sorted((pair for pair in values if pair[1] == value), key=habits.__getitem__)[:odd]
            devices = tuple(device for device, each in values if device and (device, each) in rarest)
            if odd:
                yield from (Outlier(host, what, devices, value, wanted, peers, group) for host in hosts[values])
