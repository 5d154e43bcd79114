"""A node's facts, for people."""

from __future__ import annotations

from typing import Mapping, Sequence

from ..base.table import UNKNOWN, cell, table
from ..model.facts.cpu import CpuFacts
from ..model.facts.device import Accelerator, Driver
from ..model.facts.gpu import GpuFacts
from ..model.facts.node import NodeFacts
from ..model.facts.npu import NpuFacts
from ..model.facts.rdma import RdmaFacts, RdmaPort
from ..model.facts.topology import TopologyFacts

Rows = Sequence[Sequence[object]]


def describe(facts: NodeFacts) -> str:
    sections = [
        facts.cpu and _cpu(facts.cpu),
        facts.gpu and _gpu(facts.gpu),
        facts.npu and _npu(facts.npu),
        facts.rdma and _rdma(facts.rdma),
        facts.topology and _topology(facts.topology, facts.rdma or RdmaFacts()),
    ]
    return "\n".join(section for section in sections if section)


def _section(title: str, *tables: Rows) -> str:
    return f"{title}\n" + "\n".join(table(rows, "  ") for rows in tables if rows)


def _phrase(template: str, *values: object) -> str:
    return template.format(*map(cell, values))


def _gib(mib: int | None) -> str:
    return UNKNOWN if mib is None else f"{mib / 1024:.1f} GiB"


def _cpu(cpu: CpuFacts) -> str:
    machine = cpu.machine
    caches = (
        f"L{each.level}{'' if each.type == 'unified' else each.type[0]} {each.instances} x {each.size_kib} KiB"
        for each in cpu.caches
    )
    rows = [
        ("Machine", " ".join(filter(None, (machine.vendor, machine.product))) or None),
        ("Memory", _gib(cpu.memory_mib)),
        ("Model", ", ".join(f"{kind.threads} x {kind.name}" for kind in cpu.core_types) or cpu.model_name),
        ("Identity", _phrase("{}, family {}, model {}, stepping {}", cpu.vendor, cpu.family, cpu.model, cpu.stepping)),
        ("Architecture", _phrase("{}, {}, level {}", cpu.architecture, cpu.microarchitecture, cpu.isa_level)),
        ("Nominal MHz", cpu.nominal_mhz),
        ("Layout", _phrase("sockets {}, cores {}, threads {}", cpu.sockets, cpu.cores, cpu.threads)),
        ("Caches", ", ".join(caches) or None),
        *((f"NUMA {node.id}", f"CPUs {node.cpus}, {_gib(node.memory_mib)}") for node in cpu.numa_nodes if node.cpus),
    ]
    if cpu.numa_nodes_without_cpus:
        rows.append(("NUMA without CPUs", str(cpu.numa_nodes_without_cpus)))
    return _section("CPU", rows)


def _drivers(drivers: Mapping[str, Driver]) -> Rows:
    return [
        (f"Driver ({vendor})", cell(driver.version) + (f", tool {driver.tool}" if driver.tool else ""))
        for vendor, driver in drivers.items()
    ]


def _accelerators(devices: Sequence[Accelerator], heading: str, details: Sequence[object]) -> Rows:
    rows = [
        (
            device.address,
            device.product or _phrase("{} {}", device.vendor, device.device_id),
            _gib(device.memory_mib),
            device.numa_node,
            device.driver or "-",
            device.usable,
            f"VF of {device.parent}" if device.parent else detail,
        )
        for device, detail in zip(devices, details)
    ]
    return [("ADDRESS", "PRODUCT", "MEMORY", "NUMA", "DRIVER", "USABLE", heading), *rows]


def _nothing(title: str, count: int | None) -> str:
    return f"{title}\n  {'unknown' if count is None else 'none'}\n"


def _gpu(gpus: GpuFacts) -> str:
    if not gpus.devices:
        return _nothing("GPU", gpus.on_bus)
    counts = (gpus.on_bus, gpus.usable, gpus.partitions, gpus.virtual_functions, gpus.nvswitches)
    summary = [("Counts", _phrase("on bus {}, usable {}, partitions {}, VFs {}, NVSwitches {}", *counts))]
    partitions = [None if gpu.partitions is None else len(gpu.partitions) or "-" for gpu in gpus.devices]
    return _section("GPU", [*summary, *_drivers(gpus.drivers)], _accelerators(gpus.devices, "PARTITIONS", partitions))


def _npu(npus: NpuFacts) -> str:
    if not npus.devices:
        return _nothing("NPU", npus.on_bus)
    counts = (npus.on_bus, npus.usable, npus.cards, npus.dies, npus.virtual_functions)
    summary = [("Counts", _phrase("on bus {}, usable {}, cards {}, dies {}, VFs {}", *counts))]
    cards = [npu.card for npu in npus.devices]
    return _section("NPU", [*summary, *_drivers(npus.drivers)], _accelerators(npus.devices, "CARD", cards))


def _netdevs(port: RdmaPort) -> str:
    return ", ".join(" ".join((netdev.name, *(netdev.addresses or ()))) for netdev in port.netdevs) or "-"


def _rdma(rdma: RdmaFacts) -> str:
    if not rdma.devices:
        return "RDMA\n  hardware without a driver\n" if rdma.capable else _nothing("RDMA", rdma.adapters)
    counts = (rdma.adapters, rdma.ports, rdma.active_ports, rdma.virtual_functions)
    rows = [
        (
            f"{device.name}/{port.number}",
            device.kind,
            device.address,
            port.state,
            port.rate_gbps,
            port.link_layer,
            device.firmware,
            _netdevs(port),
        )
        for device in rdma.devices
        for port in device.ports
    ]
    return _section(
        "RDMA",
        [("Counts", _phrase("adapters {}, ports {}, active {}, VFs {}", *counts))],
        [("PORT", "KIND", "ADDRESS", "STATE", "GB/S", "LINK", "FIRMWARE", "NETDEVS"), *rows],
    )


def _topology(topology: TopologyFacts, rdma: RdmaFacts) -> str:
    names = {device.address: device.name for device in rdma.devices if device.is_adapter}
    nics = [device.address for device in topology.devices if device.kind == "nic"]
    matrix: list[Sequence[object]] = [
        (f"{device.kind} {device.address}", *(topology.affinity[device.address][nic] for nic in nics))
        for device in topology.devices
        if device.kind != "nic"
    ]
    return _section(
        "Topology",
        [
            ("Accelerator domain", topology.domain or ("none" if topology.domain_known else None)),
            ("PCI functions", topology.pci_functions),
        ],
        [("AFFINITY", *(names.get(nic, nic) for nic in nics)), *matrix] if matrix and nics else [],
    )
