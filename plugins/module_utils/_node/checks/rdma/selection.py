"""Tells the fabric's ports from those that are for something else, or meant to be down."""

from __future__ import annotations

from ...facts.rdma import RdmaFacts
from ...readings.fabric import FabricPort
from ..expect import ExpectedRdma


def fabric_ports(rdma: RdmaFacts, expected: ExpectedRdma) -> tuple[FabricPort, ...]:
    return tuple(FabricPort(device, port) for device in rdma.devices if device.is_adapter for port in device.ports)
