"""The keys of the build, each with how it is measured. ``rdma.subnets`` has a file of its own."""

from __future__ import annotations

from typing import NamedTuple

from ...model.facts.device import firmware_of
from ...model.verdict import Action
from .as_built import Measure, memory_gib, of_accelerators, of_adapter_links, of_adapters, of_drivers, of_machine


class BuildKey(NamedTuple):
    what: str  # starts a sentence that goes on with "is"
    action: Action
    measure: Measure


# The machine's own come first: their messages are short, and a verdict that is cut short keeps them.
BUILD_KEYS = {
    "machine.product": BuildKey("the machine", "replace", of_machine(lambda cpu: cpu.machine.product)),
    "machine.bios": BuildKey("the BIOS", "fix-software", of_machine(lambda cpu: cpu.machine.bios_version)),
    "machine.memory_gib": BuildKey("the machine's memory", "inspect", memory_gib),
    "cpu.model": BuildKey("the processor", "replace", of_machine(lambda cpu: cpu.model_name)),
    # The BIOS and the kernel can both switch cores off.
    "cpu.sockets": BuildKey("the number of sockets", "inspect", of_machine(lambda cpu: cpu.sockets)),
    "cpu.cores": BuildKey("the number of cores", "inspect", of_machine(lambda cpu: cpu.cores)),
    "gpu.driver": BuildKey("the GPU driver", "fix-software", of_drivers("gpu")),
    "gpu.product": BuildKey("the GPU model", "replace", of_accelerators("gpu", lambda gpu: gpu.product)),
    # ECC takes a share of some cards' memory, so a setting may be the cause.
    "gpu.memory_mib": BuildKey("the GPU memory", "inspect", of_accelerators("gpu", lambda gpu: gpu.memory_mib)),
    "gpu.vbios": BuildKey("the VBIOS", "fix-software", of_accelerators("gpu", firmware_of)),
    "npu.driver": BuildKey("the NPU driver", "fix-software", of_drivers("npu")),
    "npu.product": BuildKey("the NPU model", "replace", of_accelerators("npu", lambda npu: npu.product)),
    "npu.firmware": BuildKey("the NPU firmware", "fix-software", of_accelerators("npu", firmware_of)),
    "rdma.firmware": BuildKey("the adapter firmware", "fix-software", of_adapters(lambda nic: nic.firmware)),
    "rdma.pcie_width": BuildKey("the adapter's PCIe width", "inspect", of_adapter_links(lambda nic: nic.link_width)),
    "rdma.pcie_speed": BuildKey("the adapter's PCIe speed", "inspect", of_adapter_links(lambda nic: nic.link_gts)),
}
