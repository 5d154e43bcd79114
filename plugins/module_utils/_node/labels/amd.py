"""The labels of AMD's node labeller, less those that need libdrm or debugfs."""

from __future__ import annotations

from collections import Counter
from typing import Iterable

from ..model.facts.device import Driver
from ..model.facts.gpu import Gpu, Partition
from ..model.facts.node import NodeFacts
from .options import LabelOptions
from .syntax import Proposals, sanitise, under

PREFIX = "amd.com/gpu."


def propose(facts: NodeFacts, options: LabelOptions) -> Proposals:
    present = [gpu for gpu in facts.gpu.devices if gpu.vendor == "amd" and gpu.parent is None] if facts.gpu else []
    proposals: Proposals = {"amd.com/gpu": True} if present and options.gpu_selectors else {}
    gpus = [gpu for gpu in present if gpu.usable]
    if facts.gpu is None or not gpus:
        return proposals
    # Sizes describe what a job gets: a partition, where the GPU is split.
    units: list[Gpu | Partition] = [
        unit for gpu in gpus for unit in (gpu.partitions or () if gpu.partitioned else (gpu,))
    ]
    proposals.update(_tally("device-id", (gpu.device_id for gpu in gpus)))
    proposals.update(_tally("product-name", (gpu.product and sanitise(gpu.product.replace(" ", "_")) for gpu in gpus)))
    proposals.update(_tally("vram", (unit.memory_mib and f"{(unit.memory_mib + 512) // 1024}G" for unit in units)))
    proposals.update(_tally("simd-count", (unit.simds for unit in units)))
    proposals.update(_tally("cu-count", (unit.compute_units for unit in units)))

    driver = facts.gpu.drivers.get("amd", Driver())
    modes = {(gpu.compute_partition, gpu.memory_partition) for gpu in gpus}
    compute, memory = modes.pop() if len(modes) == 1 else (None, None)
    plain: Proposals = {
        "driver-version": driver.version,
        "driver-src-version": driver.source_version,
        "compute-memory-partition": f"{compute}_{memory}" if compute and memory else None,
    }
    for kind in ("compute", "memory") if all(gpu.on_bus for gpu in gpus) else ():
        plain[f"{kind}-partitioning-supported"] = all(kind in gpu.partitioning for gpu in gpus)
    return {**proposals, **under(PREFIX, plain)}


def _tally(name: str, values: Iterable[str | int | None]) -> Proposals:
    """One value is the label's value. Several go into the keys, each with its count."""
    counts = Counter(str(value) for value in values if value)
    counted: Proposals = {f"{name}.{value}": count for value, count in sorted(counts.items())}
    single: Proposals = {name: next(iter(counts))} if len(counts) == 1 else {}
    return {**under(PREFIX, single or counted), **under(f"beta.{PREFIX}", {**single, **counted})}
