"""``rackwise_topology``."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

DeviceKind = Literal["gpu", "npu", "accelerator", "nic"]
Affinity = Literal["PIX", "PXB", "PHB", "NODE", "SYS"]


@dataclass(frozen=True)
class PciGroup:
    """The functions of one class from one vendor."""

    pci_class: str
    vendor_id: str
    count: int
    device_ids: tuple[str, ...] = ()
    sriov_capable: bool = False


@dataclass(frozen=True)
class PlacedDevice:
    address: str
    kind: DeviceKind
    rdma: bool = False
    numa_node: int | None = None
    local_cpus: str | None = None
    path: tuple[str, ...] = ()  # from the host bridge down to the device
    max_link_width: int | None = None
    max_link_gts: float | None = None
    link_width: int | None = None  # as negotiated; only a NIC's


@dataclass(frozen=True)
class TopologyFacts:
    domain: str | None = None
    domain_known: bool = False
    gpu_nic_affinity: Affinity | None = None
    affinity: dict[str, dict[str, Affinity | None]] = field(default_factory=dict)
    devices: tuple[PlacedDevice, ...] = ()
    pci_functions: int | None = None
    pci: tuple[PciGroup, ...] = ()
