"""GPUs of every vendor, and their counts."""

from __future__ import annotations

from collections import Counter
from typing import Sequence

from ...machine.host import Host
from ...model.facts.device import count_true
from ...model.facts.gpu import Gpu, GpuFacts
from ..pci import DISPLAY_CLASS, PciBus, probe_vendors
from . import amd, nvidia

VENDORS = {
    "amd": amd.probe,
    "nvidia": nvidia.probe,
}


def probe_gpus(host: Host, bus: PciBus) -> GpuFacts:
    devices, drivers = probe_vendors(host, bus, VENDORS)
    if not devices and not bus.rules_out(DISPLAY_CLASS):
        return GpuFacts()
    physical = [gpu for gpu in devices if gpu.parent is None]
    # A GPU that no driver serves offers nothing, however it is partitioned.
    served = [gpu for gpu in physical if gpu.usable is not False]
    profiles = [partition.profile or "unknown" for gpu in served for partition in gpu.partitions or ()]
    partitions = None if any(gpu.partitions is None for gpu in served) else len(profiles)
    unpartitioned = count_true(None if gpu.partitioned is None else not gpu.partitioned for gpu in served)
    return GpuFacts(
        on_bus=count_true(gpu.on_bus for gpu in physical),
        usable=count_true(gpu.usable for gpu in physical),
        virtual_functions=len(devices) - len(physical),
        unpartitioned=unpartitioned,
        partitions=partitions,
        logical=None if unpartitioned is None or partitions is None else unpartitioned + partitions,
        partitions_by_profile=dict(sorted(Counter(profiles).items())),
        nvswitches=nvidia.count_switches(bus),
        clique=_common_clique(host, physical),
        drivers=drivers,
        devices=tuple(devices),
    )


def _common_clique(host: Host, gpus: Sequence[Gpu]) -> str | None:
    cliques = sorted({gpu.clique for gpu in gpus if gpu.clique})
    if len(cliques) > 1:
        host.warn(f"the GPUs disagree on their NVLink clique: {', '.join(cliques)}")
    return cliques[0] if len(cliques) == 1 else None
