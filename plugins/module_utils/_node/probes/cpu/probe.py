"""The processor, its memory and the machine around it."""

from __future__ import annotations

from dataclasses import replace

from ...machine.host import Host
from ...model.facts.cpu import CpuFacts
from .identity import read_cpuinfo, read_identity
from .layout import count_cores, nominal_mhz, online_cpus, read_caches, read_numa_nodes, total_memory_mib
from .machine import read_hypervisor, read_machine


def probe_cpu(host: Host) -> CpuFacts:
    processors = read_cpuinfo(host)
    identity = read_identity(host, processors)
    cpus = online_cpus(host, processors)
    counts = count_cores(host, cpus, processors)
    machine = read_machine(host)
    numa_nodes = read_numa_nodes(host)
    cpu_lists = [node.cpus for node in numa_nodes]
    numa_is_known = bool(numa_nodes) and None not in cpu_lists
    return replace(
        identity,
        nominal_mhz=nominal_mhz(host, cpus, identity.model_name),
        hypervisor=read_hypervisor(host, identity, machine),
        sockets=counts.sockets,
        socket_cpus=counts.socket_cpus,
        cores=counts.cores,
        threads=len(cpus) or None,
        threads_per_core=counts.threads_per_core,
        caches=read_caches(host, cpus),
        numa_nodes=numa_nodes,
        numa_nodes_with_cpus=len(cpu_lists) - cpu_lists.count("") if numa_is_known else None,
        numa_nodes_without_cpus=cpu_lists.count("") if numa_is_known else None,
        memory_mib=total_memory_mib(host, "proc/meminfo"),
        machine=machine,
    )
