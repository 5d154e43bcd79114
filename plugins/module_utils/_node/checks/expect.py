"""The hardware that a node is declared to have. None means that nothing was declared."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..base.parsing import attempt, version
from ..base.settings import setting
from ..base.values import as_bool, as_int, as_name, as_names, as_number, refuse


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


@dataclass(frozen=True)
class ExpectedNpus:
    count: int | None = setting(None, _as_count)


@dataclass(frozen=True)
class ExpectedRdma:
    ports: int | None = setting(None, as_int)
    rate_gbps: float | None = setting(None, as_number)
    devices: tuple[str, ...] | None = setting(None, as_names)  # names or PCI addresses, each with an optional /port
    authenticated: int | None = setting(None, as_int)  # interfaces, by 802.1X
    addresses: bool | None = setting(None, as_bool)
    rttcc: bool | None = setting(None, as_bool)


@dataclass(frozen=True)
class ExpectedCpu:
    governor: str | None = setting(None, as_name)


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
