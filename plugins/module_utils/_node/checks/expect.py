"""The hardware that a node is declared to have. None means that nothing was declared."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from functools import partial
from typing import Callable, TypeVar, Union

from ..base.parsing import attempt, version
from ..base.settings import setting
from ..base.values import as_bool, as_int, as_name, as_names, as_number, refuse
from .declared.amounts import Amount, as_exact_count, as_gib, as_lanes, as_mib, as_pcie_speed
from .declared.names import ProductNames, as_product_names
from .declared.subnets import SubnetRule, as_subnets
from .declared.versions import Versions, as_versions

Value = TypeVar("Value")
Ordered = Union[Versions, ProductNames, Amount]


def _ordered(read: Callable[[object, str], Value]) -> Value | None:
    """A key of the build, which only NodeBuild reads.

    Nodes store known faults under the ``repr`` of what they were judged by. These keys stay out of it, so that a
    new driver on order, or an upgrade that brings a new key, ends no fault of another check.
    """
    return field(default=None, repr=False, metadata={"read": read})


def _as_count(value: object, where: str) -> int:
    return as_int(value, where, most=1024)


def _as_version(value: object, where: str) -> str:
    if not isinstance(value, str) or attempt(version, value) != value:
        raise refuse(value, where, "a version in quotes, such as '1.39.0'")
    return as_name(value, where)


@dataclass(frozen=True)
class ExpectedGpus:
    count: int | None = setting(None, _as_count)
    pcie_width: int | None = setting(None, as_int)
    nvlinks: int | None = setting(None, as_int)  # of each GPU
    nvlink_gbytes: float | None = setting(None, as_number)  # the least for a link, in GB/s
    fabric_manager: bool | None = setting(None, as_bool)
    imex: bool | None = setting(None, as_bool)
    product: ProductNames | None = _ordered(as_product_names)
    memory_mib: Amount | None = _ordered(as_mib)  # of each GPU
    driver: Versions | None = _ordered(as_versions)
    vbios: Versions | None = _ordered(partial(as_versions, is_hexadecimal=True))


@dataclass(frozen=True)
class ExpectedNpus:
    count: int | None = setting(None, _as_count)
    product: ProductNames | None = _ordered(as_product_names)
    driver: Versions | None = _ordered(as_versions)
    firmware: Versions | None = _ordered(as_versions)


@dataclass(frozen=True)
class ExpectedRdma:
    ports: int | None = setting(None, as_int)
    rate_gbps: float | None = setting(None, as_number)
    devices: tuple[str, ...] | None = setting(None, as_names)  # names or PCI addresses, each with an optional /port
    authenticated: int | None = setting(None, as_int)  # interfaces, by 802.1X
    addresses: bool | None = setting(None, as_bool)
    rttcc: bool | None = setting(None, as_bool)
    firmware: Versions | None = _ordered(as_versions)
    pcie_width: Amount | None = _ordered(as_lanes)
    pcie_speed: Amount | None = _ordered(as_pcie_speed)  # in GT/s
    subnets: tuple[SubnetRule, ...] | None = _ordered(as_subnets)


@dataclass(frozen=True)
class ExpectedCpu:
    governor: str | None = setting(None, as_name)
    model: ProductNames | None = _ordered(as_product_names)
    sockets: Amount | None = _ordered(as_exact_count)
    cores: Amount | None = _ordered(as_exact_count)  # of all sockets together


@dataclass(frozen=True)
class ExpectedMachine:
    product: ProductNames | None = _ordered(as_product_names)
    bios: Versions | None = _ordered(as_versions)
    memory_gib: Amount | None = _ordered(as_gib)


@dataclass(frozen=True)
class ExpectedAgent:
    version: str | None = setting(None, _as_version)  # the oldest that passes


@dataclass(frozen=True)
class Expect:
    gpu: ExpectedGpus = field(default_factory=ExpectedGpus)
    npu: ExpectedNpus = field(default_factory=ExpectedNpus)
    rdma: ExpectedRdma = field(default_factory=ExpectedRdma)
    cpu: ExpectedCpu = field(default_factory=ExpectedCpu)
    oca: ExpectedAgent = field(default_factory=ExpectedAgent)
    machine: ExpectedMachine = field(default_factory=ExpectedMachine, repr=False)


def declared_build(expect: Expect) -> dict[str, Ordered | tuple[SubnetRule, ...]]:
    """The keys of the build that are set, by names such as ``gpu.driver``."""
    return {
        f"{subject}.{key.name}": value
        for subject, part in vars(expect).items()
        for key in fields(part)
        if not key.repr and (value := getattr(part, key.name)) is not None
    }
