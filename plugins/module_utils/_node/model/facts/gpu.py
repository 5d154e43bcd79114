"""``rackwise_gpu``."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Sequence

from .device import Accelerator, Driver, count_true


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
    display_cards: tuple[Gpu, ...] = ()  # in no count, and not among the devices


def with_devices(facts: GpuFacts, devices: Sequence[Gpu]) -> GpuFacts:
    """These devices, and their counts."""
    physical = [gpu for gpu in devices if gpu.parent is None]
    # A GPU that no driver serves offers nothing, however it is partitioned.
    served = [gpu for gpu in physical if gpu.usable is not False]
    profiles = [partition.profile or "unknown" for gpu in served for partition in gpu.partitions or ()]
    partitions = None if any(gpu.partitions is None for gpu in served) else len(profiles)
    unpartitioned = count_true(None if gpu.partitioned is None else not gpu.partitioned for gpu in served)
    return replace(
        facts,
        on_bus=count_true(gpu.on_bus for gpu in physical),
        usable=count_true(gpu.usable for gpu in physical),
        virtual_functions=len(devices) - len(physical),
        unpartitioned=unpartitioned,
        partitions=partitions,
        logical=None if unpartitioned is None or partitions is None else unpartitioned + partitions,
        partitions_by_profile=dict(sorted(Counter(profiles).items())),
        devices=tuple(devices),
    )
