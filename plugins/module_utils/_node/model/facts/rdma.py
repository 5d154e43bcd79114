"""``rackwise_rdma``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

RdmaKind = Literal["physical", "bond", "vf", "management", "software"]


@dataclass(frozen=True)
class Netdev:
    name: str
    mac: str | None = None
    addresses: tuple[str, ...] | None = None


@dataclass(frozen=True)
class RdmaPort:
    number: int
    state: str | None = None
    physical_state: str | None = None
    rate_gbps: float | None = None
    link_layer: str | None = None
    guid: str | None = None
    netdevs: tuple[Netdev, ...] = ()

    @property
    def active(self) -> bool | None:
        return None if self.state is None else self.state in ("ACTIVE", "ACTIVE_DEFER")


@dataclass(frozen=True)
class RdmaDevice:
    name: str
    kind: RdmaKind
    address: str | None = None
    vendor_id: str | None = None
    device_id: str | None = None
    driver: str | None = None
    numa_node: int | None = None
    parent: str | None = None
    node_guid: str | None = None
    system_guid: str | None = None
    description: str | None = None
    firmware: str | None = None
    board_id: str | None = None
    hca_type: str | None = None
    representors: int = 0
    ports: tuple[RdmaPort, ...] = ()

    @property
    def is_adapter(self) -> bool:
        """Whether it has links of its own. A guest's virtual function does, as far as the guest can tell."""
        return self.kind not in ("management", "software") and self.parent is None


@dataclass(frozen=True)
class RdmaFacts:
    capable: bool | None = None
    available: bool | None = None
    adapters: int | None = None
    virtual_functions: int | None = None
    ports: int | None = None
    active_ports: int | None = None
    devices: tuple[RdmaDevice, ...] = ()
