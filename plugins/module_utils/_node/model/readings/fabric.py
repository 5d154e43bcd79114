"""The RDMA ports that are meant to carry the fabric's traffic."""

from __future__ import annotations

from dataclasses import dataclass

from ..facts.rdma import RdmaDevice, RdmaPort
from ..verdict import Entity


@dataclass(frozen=True)
class FabricPort:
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
    def answers_mellanox_tools(self) -> bool:
        """They address a physical function's first port, on ConnectX-4 and later."""
        is_mlx5 = (self.device.driver or self.device.name).startswith("mlx5")
        return is_mlx5 and self.device.kind == "physical" and self.port.number == 1

    def is_slower_than(self, gbps: float | None) -> bool:
        """Only an active port has a rate: one that is down reports nonsense."""
        return bool(self.port.active and gbps and self.port.rate_gbps is not None and self.port.rate_gbps < gbps)
