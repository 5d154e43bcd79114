"""Sockets, cores, caches, the nominal clock, memory and NUMA nodes. Only online CPUs count."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from ...base.parsing import attempt, cpu_list, cpu_mask, fold_cpus, integer, integer_in, matching, numbered
from ...machine.host import Host
from ...model.facts.cpu import Cache, CpuFacts, NumaNode
from .identity import Processor

CPUS = "sys/devices/system/cpu"
NODES = "sys/devices/system/node"

_package = matching(r"(-1|[0-9]+)\Z")
_total_kib = integer_in(r"(?s).*?MemTotal:\s+([0-9]{1,18}) kB")
_cache_size = matching(r"([0-9]{1,18})K\Z")
_cache_type = matching(r"(Data|Instruction|Unified)\Z")


class _Core(NamedTuple):
    socket: str | None
    cpus: list[int]


def online_cpus(host: Host, processors: list[Processor]) -> list[int]:
    listed = (cpu.get("processor", "") for cpu in processors)
    return host.value(f"{CPUS}/online", cpu_list) or without_offline(host, numbered(listed))


def without_offline(host: Host, cpus: list[int]) -> list[int]:
    """For where the kernel's list of online CPUs is missing."""
    return [cpu for cpu in cpus if host.line(f"{CPUS}/cpu{cpu}/online", quiet=True) != "0"]


def with_core_counts(host: Host, facts: CpuFacts, cpus: list[int], processors: list[Processor]) -> CpuFacts:
    cores = _cores_in_sysfs(host, cpus) if host.exists(CPUS) else []
    if not cores or any(core.socket is None for core in cores):
        cores = _cores_in_cpuinfo(processors) or cores
    if not cores:
        return facts
    sockets: dict[str | None, list[int]] = {}
    for core in cores:
        sockets.setdefault(core.socket, []).extend(core.cpus)
    known = () if None in sockets else tuple(map(fold_cpus, sorted(sockets.values(), key=min)))
    threads = max(len(core.cpus) for core in cores)
    return replace(facts, sockets=len(known) or None, socket_cpus=known, cores=len(cores), threads_per_core=threads)


def _cores_in_sysfs(host: Host, cpus: list[int]) -> list[_Core]:
    """Empty if some CPU's core is unknown, because a short count would pass for a true one."""
    cores, seen = [], set()
    for cpu in cpus:
        if cpu in seen:
            continue
        folder = f"{CPUS}/cpu{cpu}/topology"
        siblings = host.value(f"{folder}/thread_siblings_list", cpu_list)
        if siblings:
            seen.update(siblings)
            socket = host.value(f"{folder}/physical_package_id", _package)
            if socket == "-1":  # firmware numbers no package, but the CPUs that share one still tell it apart
                socket = host.line(f"{folder}/core_siblings_list")
            cores.append(_Core(socket, siblings))
    return cores if seen.issuperset(cpus) else []


def _cores_in_cpuinfo(processors: list[Processor]) -> list[_Core]:
    if not all("physical id" in cpu and "core id" in cpu for cpu in processors):
        return []
    cores: dict[tuple[str, str], list[int]] = {}
    for position, cpu in enumerate(processors):
        number = attempt(integer, cpu.get("processor"))
        cores.setdefault((cpu["physical id"], cpu["core id"]), []).append(position if number is None else number)
    return [_Core(socket, cpus) for (socket, _core), cpus in cores.items()]


def count_efficiency_cores(host: Host, cpus: list[int]) -> int | None:
    """A hybrid processor lists each kind of core with its performance counters. The small kinds have one thread."""
    large = host.value("sys/devices/cpu_core/cpus", cpu_list, optional=True)
    if large:
        return len(set(cpus).difference(large))
    small = host.value("sys/devices/cpu_atom/cpus", cpu_list, optional=True)
    return len(set(cpus).intersection(small)) if small else None


def read_caches(host: Host, cpus: list[int]) -> tuple[Cache, ...]:
    instances: Counter[tuple[int, str, int]] = Counter()
    seen: set[tuple[int, int]] = set()
    for cpu in cpus:
        for index in numbered(host.entries(f"{CPUS}/cpu{cpu}/cache"), "index"):
            if (cpu, index) in seen:
                continue
            folder = f"{CPUS}/cpu{cpu}/cache/index{index}"
            level = host.value(f"{folder}/level", integer)
            kind = host.value(f"{folder}/type", _cache_type)
            size = host.value(f"{folder}/size", _cache_size, optional=True)
            sharers = host.value(f"{folder}/shared_cpu_list", cpu_list, optional=True)
            sharers = sharers or host.value(f"{folder}/shared_cpu_map", cpu_mask)
            if level and kind and size and sharers:
                seen.update((sharer, index) for sharer in sharers)
                instances[level, kind.lower(), int(size)] += 1
    return tuple(Cache(*cache, instances=count) for cache, count in sorted(instances.items()))


def nominal_mhz(host: Host, cpus: list[int], model_name: str | None) -> int | None:
    """The rated clock. ``cpu MHz`` is the current one and ``cpuinfo_max_freq`` includes boost, so neither serves."""
    rated = re.search(r"@ ?([0-9]{1,3}\.[0-9]+) ?GHz", model_name or "")
    if rated:
        return round(float(rated.group(1)) * 1000)
    for name, per_mhz in (
        ("cpufreq/base_frequency", 1000),
        ("acpi_cppc/nominal_freq", 1),
        ("cpufreq/cpuinfo_nominal_freq", 1000),
        ("cpufreq/scaling_available_frequencies", 1000),
    ):
        listed = host.line(f"{CPUS}/cpu{cpus[0] if cpus else 0}/{name}", quiet=True) or ""
        steps = {attempt(integer, word) or 0 for word in listed.split()}
        # ACPI marks turbo with a step of 1 MHz above the nominal one.
        highest = max((step for step in steps if step - per_mhz not in steps), default=0)
        if highest > 0:
            return highest // per_mhz
    return None


def total_memory_mib(host: Host, meminfo: str) -> int | None:
    kib = host.value(meminfo, _total_kib)
    return None if kib is None else kib // 1024


def read_numa_nodes(host: Host) -> tuple[NumaNode, ...]:
    return tuple(_read_node(host, node) for node in numbered(host.entries(NODES), "node"))


def _read_node(host: Host, node: int) -> NumaNode:
    cpus = host.value(f"{NODES}/node{node}/cpulist", cpu_list)
    memory = total_memory_mib(host, f"{NODES}/node{node}/meminfo")
    return NumaNode(node, None if cpus is None else fold_cpus(cpus), memory)
