"""A cable as a plan has it."""

from __future__ import annotations

from typing import NamedTuple


class PlannedEnd(NamedTuple):
    """It is on one of these devices, in one of these ports. NetBox leaves a choice, by listing them in no order."""

    devices: tuple[str, ...]
    ports: tuple[str, ...] = ()  # without any, every port will do
    is_shared: bool = False  # the port is broken out into several cables
    has_others_ports: bool = False  # some of the ports may be those of another device
    is_host: bool = False  # its column says so
    kind: str = ""  # such as dcim.frontport

    def __str__(self) -> str:
        return " ".join(filter(None, [" or ".join(self.devices), " or ".join(map(spoken_port, self.ports))]))

    @property
    def is_exact(self) -> bool:
        return len(self.devices) == len(self.ports) == 1 and not self.is_shared


class PlannedCable(NamedTuple):
    ends: tuple[PlannedEnd, PlannedEnd]
    where: str  # its file and line
    network: str = ""


def spoken_port(port: str) -> str:
    return f"port {port}" if port.replace("/", "").isdigit() else port
