"""Memory and NUMA nodes."""

from __future__ import annotations

from ...base.parsing import cpu_list, fold_cpus, matching, numbered
from ...machine.host import Host
from ...model.facts.cpu import NumaNode

NODES = "sys/devices/system/node"

_total_kib = matching(r"(?s).*?MemTotal:\s+([0-9]{1,18}) kB")


def total_memory_mib(host: Host, meminfo: str) -> int | None:
    kib = host.value(meminfo, _total_kib)
    return None if kib is None else int(kib) // 1024


def read_numa_nodes(host: Host) -> tuple[NumaNode, ...]:
    return tuple(_read_node(host, node) for node in numbered(host.entries(NODES), "node"))


def _read_node(host: Host, node: int) -> NumaNode:
    cpus = host.value(f"{NODES}/node{node}/cpulist", cpu_list)
    memory = total_memory_mib(host, f"{NODES}/node{node}/meminfo")
    return NumaNode(node, None if cpus is None else fold_cpus(cpus), memory)
