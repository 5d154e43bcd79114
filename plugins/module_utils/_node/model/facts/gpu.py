"""``rackwise_gpu``."""

from __future__ import annotations

from dataclasses import dataclass, field

from .device import Accelerator, Driver


@dataclass(frozen=True)
class Partition:
    """An NVIDIA MIG device, or an AMD compute partition."""

    profile: str | None = None
    memory_mib: int | None = None
    compute_units: int | None = None
    simds: int | None = None
    minor: int | None = None
    engines: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Gpu(Accelerator):
    architecture: str | None = None
    minor: int | None = None
    partitioned: bool | None = None
    partitions: tuple[Partition, ...] | None = None
    # NVIDIA
    index: int | None = None
    compute_capability: str | None = None
    mig_capable: bool | None = None
    virtualization: str | None = None
    clique: str | None = None
    fabric_settled: bool | None = None
    # AMD
    compute_units: int | None = None
    simds: int | None = None
    compute_partition: str | None = None
    memory_partition: str | None = None
    partitioning: tuple[str, ...] = ()
    hive: str | None = None


@dataclass(frozen=True)
class GpuFacts:
    on_bus: int | None = None
    usable: int | None = None
    virtual_functions: int | None = None
    unpartitioned: int | None = None
    partitions: int | None = None
    logical: int | None = None
    partitions_by_profile: dict[str, int] = field(default_factory=dict)
    nvswitches: int | None = None
    clique: str | None = None
    drivers: dict[str, Driver] = field(default_factory=dict)
    devices: tuple[Gpu, ...] = ()
