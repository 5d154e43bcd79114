"""Where accelerators and NICs sit in the PCIe tree, and how near they are to each other."""

from __future__ import annotations

import re

from ..base.ordering import grouped
from ..base.parsing import attempt, cpu_list, fold_cpus, numbered, pci_address
from ..machine.host import Host
from ..model.facts.gpu import GpuFacts
from ..model.facts.npu import NpuFacts
from ..model.facts.rdma import RdmaFacts
from ..model.facts.topology import Affinity, DeviceKind, PciGroup, PlacedDevice, TopologyFacts, guaranteed_affinity
from .cpu.layout import NODES
from .pci import ACCELERATOR_CLASS, COPROCESSOR_CLASS, PciBus, PciFunction
from .rdma import is_rdma_hardware
from .rdma_ports import NETWORK_CLASSES
from .slots import read_link, read_slot

_HOST_BRIDGE = re.compile(r"pci[0-9a-f]{4,}:[0-9a-f]{2}")


def probe_topology(host: Host, bus: PciBus, gpus: GpuFacts, npus: NpuFacts, rdma: RdmaFacts) -> TopologyFacts:
    kinds: dict[str, DeviceKind] = {gpu.address: "gpu" for gpu in gpus.devices}
    kinds.update({npu.address: "npu" for npu in npus.devices if not npu.is_of_unknown_make})
    adapters = {device.address for device in rdma.devices if device.is_adapter}
    management = {device.address for device in rdma.devices if device.kind == "management"} - adapters
    devices = []
    for address, function in bus.functions.items():
        kind = kinds.get(address) or _kind_by_class(function)
        if kind and function.parent is None and address not in management:
            devices.append(_place(host, function, kind, address in adapters or is_rdma_hardware(function)))

    one_numa_node = len(numbered(host.entries(NODES), "node")) == 1
    nics = [device for device in devices if device.kind == "nic"]
    matrix = {
        device.address: {nic.address: affinity(device, nic, one_numa_node) for nic in nics}
        for device in devices
        if device.kind != "nic"
    }
    return TopologyFacts(
        domain=gpus.clique,
        domain_known=_domain_is_known(gpus),
        gpu_nic_affinity=guaranteed_affinity(devices, matrix),
        affinity=matrix,
        devices=tuple(devices),
        pci_functions=len(bus.functions) if bus.readable else None,
        pci=_census(host, bus),
    )


def affinity(one: PlacedDevice, other: PlacedDevice, one_numa_node: bool = False) -> Affinity | None:
    """The classes of ``nvidia-smi topo -m``. Unknown where the NUMA nodes would decide and are not known."""
    shared = 0
    while shared < min(len(one.path), len(other.path)) and one.path[shared] == other.path[shared]:
        shared += 1
    if shared >= 2:  # a host bridge and a root port
        bridges_left = max(len(one.path), len(other.path)) - shared - 1
        return "PIX" if bridges_left <= 1 else "PXB"
    if one.numa_node is not None and other.numa_node is not None and one.numa_node != other.numa_node:
        return "SYS"
    if shared == 1:
        return "PHB"
    on_one_node = one_numa_node or None not in (one.numa_node, other.numa_node)
    return "NODE" if on_one_node and one.path and other.path else None


def _kind_by_class(function: PciFunction) -> DeviceKind | None:
    if function.is_of_class(*NETWORK_CLASSES):
        return "nic"
    return "accelerator" if function.is_of_class(ACCELERATOR_CLASS, COPROCESSOR_CLASS) else None


def _place(host: Host, function: PciFunction, kind: DeviceKind, rdma: bool) -> PlacedDevice:
    parts = host.resolve(function.folder).split("/")
    path = [part for part in parts if _HOST_BRIDGE.fullmatch(part) or attempt(pci_address, part)]
    cpus = host.value(f"{function.folder}/local_cpulist", cpu_list, optional=True)
    most = read_link(host, function.folder, "max")
    return PlacedDevice(
        address=function.address,
        kind=kind,
        rdma=rdma and kind == "nic",
        numa_node=function.numa_node,
        local_cpus=None if cpus is None else fold_cpus(cpus),
        path=tuple(path) if len(path) > 1 else (),
        max_link_width=most.lanes,
        max_link_gts=most.gts,
        # To save power an accelerator's link may slow down and narrow.
        link_width=read_link(host, function.folder, "current").lanes if kind == "nic" else None,
        link_gts=read_slot(host, function.address).trained.gts if rdma and kind == "nic" else None,
    )


def _domain_is_known(gpus: GpuFacts) -> bool:
    """A node whose driver is down has not left its domain. It only can't say which it is in."""
    if gpus.clique:
        return True
    nvidia = [gpu for gpu in gpus.devices if gpu.vendor == "nvidia"]
    if not nvidia:
        return gpus.on_bus is not None or bool(gpus.devices)
    return any(gpu.fabric_settled for gpu in nvidia) and not any(gpu.clique for gpu in nvidia)


def _census(host: Host, bus: PciBus) -> tuple[PciGroup, ...]:
    groups = grouped(bus.functions.values(), lambda each: (each.pci_class or "", each.vendor_id or ""))
    return tuple(
        PciGroup(
            pci_class,
            vendor_id,
            count=len(functions),
            device_ids=tuple(sorted({each.device_id for each in functions if each.device_id})),
            sriov_capable=any(host.exists(f"{each.folder}/sriov_totalvfs") for each in functions),
        )
        for (pci_class, vendor_id), functions in sorted(groups.items())
        if pci_class and vendor_id
    )
