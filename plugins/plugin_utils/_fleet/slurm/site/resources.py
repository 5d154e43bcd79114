"""The cores and the memory that a node line may claim. Slurm refuses a node that has less than its line says."""

from __future__ import annotations

from dataclasses import replace

from .....module_utils._node.model.facts.cpu import CpuFacts
from .....module_utils._node.model.facts.gpu import GpuFacts
from .....module_utils._node.model.memory import own_memory_nodes

# The hybrid processors whose performance cores have two threads.
_HYBRIDS_WITH_THREADS = ("alderlake", "raptorlake", "meteorlake")


def efficiency_cores(cpu: CpuFacts) -> int:
    """Old kernels and old records don't count them. A smaller data cache, or else a lone thread, gives them away."""
    if cpu.vendor != "GenuineIntel" or not (cpu.cores and cpu.threads):
        return 0
    count = cpu.efficiency_cores
    if count is None:
        caches = sorted(
            (each.size_kib, each.instances) for each in cpu.caches if (each.level, each.type) == (1, "data")
        )
        count = sum(instances for __, instances in caches[:-1])
        if not count and cpu.microarchitecture in _HYBRIDS_WITH_THREADS:
            count = 2 * cpu.cores - cpu.threads
    return count if 0 < count < cpu.cores else 0


def without_efficiency_cores(cpu: CpuFacts) -> CpuFacts:
    """The processor as slurmd sees it by default."""
    count = efficiency_cores(cpu)
    return replace(cpu, cores=cpu.cores and cpu.cores - count, threads=cpu.threads and cpu.threads - count)


def real_memory(cpu: CpuFacts, gpus: GpuFacts | None) -> int | None:
    """With a margin, since the figure drifts between kernels.

    slurmd counts every NUMA node. A GPU's is left out, because it is not for jobs' own use, and goes with the driver.
    """
    sizes = [node.memory_mib for node in own_memory_nodes(cpu, gpus)]
    total = sum(size or 0 for size in sizes) if sizes and None not in sizes else cpu.memory_mib
    if not total:
        return None
    if cpu.memory_mib and total * 99 // 100 > cpu.memory_mib and not _total_predates_other_nodes(cpu):
        total = cpu.memory_mib  # an old kernel's nodes include what it has reserved
    step = 1024 if total >= 32 * 1024 else 64
    return total * 99 // 100 // step * step


def _total_predates_other_nodes(cpu: CpuFacts) -> bool:
    """A total has all online memory, so one that equals the nodes with CPUs was read before the others came."""
    beside_cpus = sum(node.memory_mib or 0 for node in cpu.numa_nodes if node.cpus != "")
    return 0 <= (cpu.memory_mib or 0) - beside_cpus < len(cpu.numa_nodes)  # each size is rounded down
