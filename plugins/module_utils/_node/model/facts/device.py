"""What GPUs and NPUs have in common."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable

from ...base.tool_status import ToolStatus


@dataclass(frozen=True)
class Accelerator:
    address: str
    vendor: str
    device_id: str | None = None
    pci_class: str | None = None
    on_bus: bool | None = None
    numa_node: int | None = None
    driver: str | None = None
    usable: bool | None = None
    parent: str | None = None  # set on a virtual function whose physical function is on this host
    enabled_vfs: int = 0
    product: str | None = None
    serial: str | None = None
    uuid: str | None = None
    firmware: str | None = None
    memory_mib: int | None = None


@dataclass(frozen=True)
class Driver:
    version: str | None = None
    source_version: str | None = None
    cuda_version: str | None = None
    tool: ToolStatus | None = None


def count_true(answers: Iterable[bool | None]) -> int | None:
    """How many say yes; unknown if any is unknown."""
    listed = list(answers)
    return None if None in listed else listed.count(True)


def firmware_of(device: Accelerator) -> str | None:
    """NVIDIA's driver and its tool write the same hexadecimal digits in different cases."""
    return device.firmware.upper() if device.firmware and device.vendor == "nvidia" else device.firmware
