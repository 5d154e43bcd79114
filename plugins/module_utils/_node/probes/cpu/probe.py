"""The processor, its memory and the machine around it."""

from __future__ import annotations

from dataclasses import replace

from ...machine.host import Host
from ...model.facts.cpu import CpuFacts
from .identity import read_cpuinfo, read_identity
from .layout import (
    count_efficiency_cores,
    nominal_mhz,
    online_cpus,
    read_caches,
    read_numa_nodes,
    total_memory_mib,
    with_core_counts,
)
from .machine import read_hypervisor, read_machine


def probe_cpu(host: Host) -> CpuFacts:
    processors = read_cpuinfo(host)
    identity = read_identity(host, processors)
    cpus = online_cpus(host, processors)
    counted = with_core_counts(host, identity, cpus, processors)
    machine = read_machine(host)
    numa_nodes = read_numa_nodes(host)
    cpu_lists = [node.cpus for node in numa_nodes]
    numa_is_known = bool(numa_nodes) and None not in cpu_lists
    return replace(
        counted,
        nominal_mhz=nominal_mhz(host, cpus, identity.model_name),
        hypervisor=read_hypervisor(host, identity, machine),
        efficiency_cores=count_efficiency_cores(host, cpus),
        threads=len(cpus) or None,
        caches=read_caches(host, cpus),
        numa_nodes=numa_nodes,
        numa_nodes_with_cpus=len(cpu_lists) - cpu_lists.count("") if numa_is_known else None,
        numa_nodes_without_cpus=cpu_lists.count("") if numa_is_known else None,
        memory_mib=total_memory_mib(host, "proc/meminfo"),
        machine=machine,
    )
