"""Which hosts of each hardware class have which driver, firmware and BIOS. Unlike outliers, it takes no vote."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .....module_utils._node.base.ordering import most_common, natural_key
from .hardware import Hardware
from .outliers import hardware_classes


class VersionHolders(NamedTuple):
    version: str | None  # None where it could not be read
    hosts: tuple[str, ...]  # one whose devices differ is under each of its versions


class Software(NamedTuple):
    what: str  # such as "NIC firmware"
    part: str | None  # the product that it is for
    versions: tuple[VersionHolders, ...]  # the commonest first, and the unknown last

    @property
    def is_mixed(self) -> bool:
        return sum(each.version is not None for each in self.versions) > 1


class ClassVersions(NamedTuple):
    name: str
    hosts: tuple[str, ...]
    software: tuple[Software, ...]

    @property
    def is_mixed(self) -> bool:
        return any(each.is_mixed for each in self.software)


def find_versions(hardware: Mapping[str, Hardware]) -> tuple[ClassVersions, ...]:
    """Hosts keep the order that they have in ``hardware``."""
    positions = {host: position for position, host in enumerate(hardware)}
    return _in_order(
        _of_class(name, sorted(hosts, key=positions.__getitem__), hardware)
        for name, hosts in hardware_classes(hardware)
    )


def versions_among(classes: Iterable[ClassVersions], kept: Collection[str]) -> tuple[ClassVersions, ...]:
    """Only these hosts, each in the class that it has in the whole fleet."""

    def among(hosts: Iterable[str]) -> tuple[str, ...]:
        return tuple(host for host in hosts if host in kept)

    def narrowed(software: Software) -> Software:
        return software._replace(versions=_ranked({each.version: among(each.hosts) for each in software.versions}))

    return _in_order(
        ClassVersions(each.name, hosts, tuple(one for one in map(narrowed, each.software) if one.versions))
        for each in classes
        if (hosts := among(each.hosts))
    )


def _of_class(name: str, hosts: Sequence[str], hardware: Mapping[str, Hardware]) -> ClassVersions:
    holders: dict[tuple[str, str], dict[str | None, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    products: dict[tuple[str, str], list[str | None]] = defaultdict(list)
    for host in hosts:
        for what, model, product, version in set(_installed(hardware[host])):
            holders[what, model][version][host] = None
            products[what, model].append(product)
    software = (Software(key[0], most_common(products[key]), _ranked(holders[key])) for key in sorted(holders))
    return ClassVersions(name, tuple(hosts), tuple(software))


def _installed(hardware: Hardware) -> Iterator[tuple[str, str, str | None, str | None]]:
    """What it is, the model that it is made for, that model's name, and its version."""
    yield "BIOS", "", None, hardware.bios
    for part in hardware.parts:
        if part.kind == "nic":  # its firmware is made for its board
            yield "NIC firmware", part.product, part.product, part.firmware
        elif part.on_bus is not False:  # its chip is known without a driver, and its name may not be
            yield f"{part.kind.upper()} driver", part.chip or part.product, part.product, part.driver
            yield f"{part.kind.upper()} firmware", part.chip or part.product, part.product, part.firmware


def _ranked(holders: Mapping[str | None, Collection[str]]) -> tuple[VersionHolders, ...]:
    versions = (VersionHolders(version, tuple(hosts)) for version, hosts in holders.items() if hosts)
    return tuple(
        sorted(versions, key=lambda each: (each.version is None, -len(each.hosts), natural_key(each.version or "")))
    )


def _in_order(classes: Iterable[ClassVersions]) -> tuple[ClassVersions, ...]:
    """Those with a roll under way come first."""
    return tuple(sorted(classes, key=lambda each: (not each.is_mixed, -len(each.hosts), each.name)))
