"""Sockets and core numbers as Slurm counts them, which is not as the kernel does."""

from __future__ import annotations

from dataclasses import dataclass

from .....module_utils._node.base.parsing import MAX_CPUS, attempt, cpu_list, fold_cpus
from .....module_utils._node.model.facts.cpu import CpuFacts


@dataclass(frozen=True)
class Sockets:
    count: int
    cores_each: int
    threads_per_core: int
    cpus: tuple[frozenset[int], ...]  # the kernel's numbers, in Slurm's order of sockets; empty if unknown

    def cores_near(self, local_cpus: str | None) -> str | None:
        """Slurm numbers cores socket by socket, and takes only whole sockets. None where that would say nothing."""
        local = _cpus(local_cpus)
        near = [index for index, cpus in enumerate(self.cpus) if cpus & local]
        if len(near) in (0, self.count):
            return None
        return fold_cpus(index * self.cores_each + core for index in near for core in range(self.cores_each))


def _cpus(text: str | None) -> frozenset[int]:
    return frozenset(attempt(cpu_list, text) or ())


def read_sockets(cpu: CpuFacts, kind: str) -> Sockets | None:
    """None if the counts are unknown, or too uneven for a node line."""
    packages = list(filter(None, map(_cpus, cpu.socket_cpus)))
    count, groups = cpu.sockets, packages
    if kind == "numa_node":
        count, groups = cpu.numa_nodes_with_cpus, [cpus for each in cpu.numa_nodes if (cpus := _cpus(each.cpus))]
    elif kind == "l3cache":
        count, groups = sum(cache.instances for cache in cpu.caches if cache.level == 3), []
    if not (count and cpu.cores and cpu.threads_per_core) or cpu.cores % count:
        return None
    if cpu.cores * cpu.threads_per_core != cpu.threads or cpu.cores > MAX_CPUS:
        return None

    def order(group: frozenset[int]) -> tuple[int, int]:
        return next((index for index, package in enumerate(packages) if package & group), 0), min(group)

    is_even = len(groups) == count and len(set(map(len, groups))) == 1
    return Sockets(count, cpu.cores // count, cpu.threads_per_core, tuple(sorted(groups, key=order)) if is_even else ())
