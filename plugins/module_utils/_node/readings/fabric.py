"""The RDMA ports that are meant to carry the fabric's traffic."""

from __future__ import annotations

from dataclasses import dataclass

from ..facts.rdma import RdmaDevice, RdmaPort
from ..health.verdict import Entity


@dataclass(frozen=True)
class FabricPort:
    device: RdmaDevice
    port: RdmaPort

    @property
    def entity(self) -> Entity:
        return Entity("nic", self.device.address, self.device.name, self.port.number)
