"""Node Feature Discovery's own labels for the processor, memory, PCI devices and RDMA."""

from __future__ import annotations

from ..model.facts.cpu import CpuFacts
from ..model.facts.node import NodeFacts
from .cpuid import cpuid_features
from .options import LabelOptions
from .syntax import Proposals, under

PREFIX = "feature.node.kubernetes.io/"

_PCI_CLASSES = ("03", "0b40", "12")
_VENDORS = {
    "GenuineIntel": "Intel",
    "AuthenticAMD": "AMD",
    "HygonGenuine": "Hygon",
    "CentaurHauls": "VIA",
    "IBM/S390": "IBM_S390",
    "APM": "AMCC",
    **{
        name: name
        for name in ("ARM", "Broadcom", "Cavium", "Fujitsu", "NVIDIA", "Qualcomm", "Marvell", "Intel", "Ampere")
    },
}


def propose(facts: NodeFacts, _options: LabelOptions) -> Proposals:
    proposals = _processor(facts.cpu) if facts.cpu else {}
    for group in facts.topology.pci if facts.topology else ():
        if group.pci_class.startswith(_PCI_CLASSES):
            name = f"pci-{group.pci_class}_{group.vendor_id}"
            proposals.update({f"{name}.present": True, f"{name}.sriov.capable": group.sriov_capable or None})
    if facts.rdma:
        proposals.update({"rdma.capable": facts.rdma.capable or None, "rdma.available": facts.rdma.available or None})
    return under(PREFIX, proposals)


def _processor(cpu: CpuFacts) -> Proposals:
    family, model = cpu.family, cpu.model
    if cpu.arm:
        family, model = cpu.arm.variant * 16 + 15, cpu.arm.part * 16 + cpu.arm.revision
    elif cpu.architecture != "x86_64":
        family = model = None
    return {
        "cpu-model.vendor_id": cpu.vendor and _VENDORS.get(cpu.vendor, "VendorUnknown"),
        "cpu-model.family": family,
        "cpu-model.id": model,
        "cpu-model.hypervisor": cpu.hypervisor,
        **{f"cpu-cpuid.{feature}": True for feature in cpuid_features(cpu)},
        "cpu-hardware_multithreading": None if cpu.threads_per_core is None else cpu.threads_per_core > 1,
        "memory-numa": len(cpu.numa_nodes) > 1 or None,
    }
