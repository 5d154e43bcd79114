"""``rackwise_rdma``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

RdmaKind = Literal["physical", "bond", "vf", "management", "software"]
MemberState = Literal["up", "down", "idle"]


@dataclass(frozen=True)
class Netdev:
    name: str
    mac: str | None = None
    addresses: tuple[str, ...] | None = None
    enabled: bool | None = None
    carrier: bool | None = None
    master: str | None = None  # the bond or bridge that it is part of


@dataclass(frozen=True)
class PortMember:
    """One cable of a port that has several."""

    name: str
    state: MemberState | None = None
    rate_gbps: float | None = None


@dataclass(frozen=True)
class RdmaPort:
    number: int
    state: str | None = None
    physical_state: str | None = None
    rate_gbps: float | None = None
    link_layer: str | None = None
    guid: str | None = None
    netdevs: tuple[Netdev, ...] = ()
    bond_mode: str | None = None
    members: tuple[PortMember, ...] = ()

    @property
    def active(self) -> bool | None:
        return None if self.state is None else self.state in ("ACTIVE", "ACTIVE_DEFER")

    @property
    def is_off(self) -> bool | None:
        """Most RoCE drivers say Disabled of a dead cable too. Only the interface tells, and None means it did not."""
        is_disabled = self.physical_state == "Disabled"
        if self.link_layer != "Ethernet":
            return is_disabled
        enabled = {netdev.enabled for netdev in self.netdevs}
        if enabled == {False}:
            return True
        return None if is_disabled and True not in enabled else False

    @property
    def members_add_up(self) -> bool:
        return self.bond_mode not in ("active-backup", "broadcast")

    @property
    def total_gbps(self) -> float | None:
        """What its members carry together. Only one that is known not to work is left out."""
        rates = [each.rate_gbps or self.rate_gbps or 0 for each in self.members if each.state in ("up", None)]
        return (sum(rates) if self.members_add_up else max(rates, default=0)) or self.rate_gbps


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
