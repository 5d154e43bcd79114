"""The RDMA ports that are meant to carry the fabric's traffic, and what their facts leave out."""

from __future__ import annotations

from typing import NamedTuple

from ..facts.rdma import RdmaDevice, RdmaPort
from ..verdict import Entity


class FabricPort(NamedTuple):
    device: RdmaDevice
    port: RdmaPort

    @property
    def entity(self) -> Entity:
        return Entity("nic", self.device.address, self.device.name, self.port.number)

    @property
    def is_infiniband(self) -> bool:
        return self.port.link_layer == "InfiniBand"

    @property
    def model(self) -> str | None:
        return self.device.device_id or self.device.hca_type

    @property
    def interfaces(self) -> list[str]:
        """With those of its members, which a bond or a switchdev card keeps on other functions."""
        members = () if self.is_infiniband else self.port.members
        return list(dict.fromkeys([*(each.name for each in self.port.netdevs), *(each.name for each in members)]))

    def is_driven_by(self, driver: str) -> bool:
        """A device is named after its driver, unless someone renamed it."""
        return (self.device.driver or self.device.name).startswith(driver)

    def is_slower_than(self, gbps: float | None) -> bool:
        """Only an active port has a rate: one that is down reports nonsense."""
        total = self.port.total_gbps
        return bool(self.port.active and gbps and total is not None and total < gbps)


class Signal(NamedTuple):
    """What mlxlink says of a link. A part that it did not print is None."""

    state: str | None = None
    issue: str | None = None  # its recommendation, unless that is to do nothing
    opcode: str | None = None
    raw_ber: float | None = None  # before error correction
    effective_ber: float | None = None  # after it
    symbol_ber: float | None = None  # after the link's own retransmissions too, on InfiniBand since HDR
    minutes: float | None = None  # over which the rates were measured
    downs: int | None = None
    problem: str | None = None  # why a tool that is installed gave no answer, or only part of one
    tool: str = "mlxlink"
    member: str = ""  # the interface, where the port is a bond of several


class Link(NamedTuple):
    width: int | None = None  # lanes
    signals: tuple[Signal, ...] = ()  # one for each cable that could be asked about


class PortRttcc(NamedTuple):
    port: FabricPort
    is_enabled: bool | None = None
    problem: str | None = None
    is_refused: bool = False  # the problem lies in the tool or the adapter's model, and will stay


class Rttcc(NamedTuple):
    """Whether RoCE adapters control congestion by round-trip time."""

    ports: tuple[PortRttcc, ...] = ()
    problem: str | None = None  # why the tool could not be asked at all


class Supplicant(NamedTuple):
    """An interface's 802.1X state. With neither a state nor a problem, no supplicant runs on it."""

    entity: Entity
    state: str | None = None
    is_authorized: bool = False
    problem: str | None = None
    is_unanswered: bool = False  # it takes itself for authenticated because no switch replied


class Supplicants(NamedTuple):
    ports: tuple[Supplicant, ...] = ()
    problem: str | None = None  # why the tool could not be asked at all
