"""The keys of the build, each with how it is read and judged. ``rdma.subnets`` has a file of its own."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ...model.facts.device import firmware_of
from ...model.verdict import Action
from .as_built import Measure, adapter_firmware, memory_gib, of_accelerators, of_adapter_links, of_drivers, of_machine

MEMORY_MARGIN = 0.06  # firmware and the kernel keep some


class BuildKey(NamedTuple):
    name: str
    what: str  # starts a sentence that goes on with "is"
    measure: Measure
    action: Action
    rule: Literal["version", "name", "exactly", "at least", "memory"]
    form: str = "{}"  # of a value, with its unit


BUILD_KEYS = (
    BuildKey("gpu.product", "the product", of_accelerators("gpu", lambda gpu: gpu.product), "replace", "name"),
    # ECC takes a share of some cards' memory, so a setting may be the cause.
    BuildKey(
        "gpu.memory_mib",
        "the memory",
        of_accelerators("gpu", lambda gpu: gpu.memory_mib),
        "inspect",
        "memory",
        "{} MiB",
    ),
    BuildKey("gpu.driver", "the GPU driver", of_drivers("gpu"), "fix-software", "version"),
    BuildKey("gpu.vbios", "the VBIOS", of_accelerators("gpu", firmware_of), "fix-software", "version"),
    BuildKey("npu.product", "the product", of_accelerators("npu", lambda npu: npu.product), "replace", "name"),
    BuildKey("npu.driver", "the NPU driver", of_drivers("npu"), "fix-software", "version"),
    BuildKey("npu.firmware", "the firmware", of_accelerators("npu", firmware_of), "fix-software", "version"),
    BuildKey("rdma.firmware", "the firmware", adapter_firmware, "fix-software", "version"),
    BuildKey(
        "rdma.pcie_width", "the PCIe width", of_adapter_links(lambda nic: nic.link_width), "inspect", "at least", "x{}"
    ),
    BuildKey(
        "rdma.pcie_speed",
        "the PCIe speed",
        of_adapter_links(lambda nic: nic.link_gts),
        "inspect",
        "at least",
        "{} GT/s",
    ),
    BuildKey("cpu.model", "the processor", of_machine(lambda cpu: cpu.model_name), "replace", "name"),
    # The BIOS and the kernel can both switch cores off.
    BuildKey("cpu.sockets", "the number of sockets", of_machine(lambda cpu: cpu.sockets), "inspect", "exactly"),
    BuildKey("cpu.cores", "the number of cores", of_machine(lambda cpu: cpu.cores), "inspect", "exactly"),
    BuildKey("machine.product", "the machine", of_machine(lambda cpu: cpu.machine.product), "replace", "name"),
    BuildKey("machine.bios", "the BIOS", of_machine(lambda cpu: cpu.machine.bios_version), "fix-software", "version"),
    BuildKey("machine.memory_gib", "the machine's memory", memory_gib, "inspect", "memory", "{} GiB"),
)
