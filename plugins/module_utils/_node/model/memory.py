"""Tells a machine's own memory from its GPUs', which some platforms show as NUMA nodes."""

from __future__ import annotations

from .facts.cpu import CpuFacts, NumaNode
from .facts.gpu import GpuFacts

# Makers of the processors that share memory with NVIDIA's GPUs: Grace has Arm's cores. None stands for any.
_COHERENT_HOSTS = ("ARM", "NVIDIA", "IBM", None)


def own_memory_nodes(cpu: CpuFacts, gpus: GpuFacts | None) -> list[NumaNode]:
    """Elsewhere a node without CPUs is the machine's own, as a Xeon Max's HBM is."""
    may_have_nvidia = gpus is None or gpus.on_bus is None or any(gpu.vendor == "nvidia" for gpu in gpus.devices)
    has_gpu_nodes = may_have_nvidia and cpu.vendor in _COHERENT_HOSTS
    return [node for node in cpu.numa_nodes if node.cpus != "" or not has_gpu_nodes]
