"""``rackwise_topology``."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Sequence, get_args

DeviceKind = Literal["gpu", "npu", "accelerator", "nic"]
Affinity = Literal["PIX", "PXB", "PHB", "NODE", "SYS"]
_NEAREST_FIRST: tuple[Affinity, ...] = get_args(Affinity)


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
    link_gts: float | None = None  # as negotiated with its slot; only an RDMA NIC's


@dataclass(frozen=True)
class TopologyFacts:
    domain: str | None = None
    domain_known: bool = False
    gpu_nic_affinity: Affinity | None = None
    affinity: dict[str, dict[str, Affinity | None]] = field(default_factory=dict)
    devices: tuple[PlacedDevice, ...] = ()
    pci_functions: int | None = None
    pci: tuple[PciGroup, ...] = ()


def guaranteed_affinity(
    devices: Sequence[PlacedDevice], matrix: dict[str, dict[str, Affinity | None]]
) -> Affinity | None:
    """The class within which every GPU has an RDMA NIC."""
    nics = [device.address for device in devices if device.rdma]
    ranks = []
    for gpu in (device.address for device in devices if device.kind == "gpu"):
        known = [_NEAREST_FIRST.index(each) for each in (matrix.get(gpu, {}).get(nic) for nic in nics) if each]
        if not known:
            return None
        ranks.append(min(known))
    return _NEAREST_FIRST[max(ranks)] if ranks else None
