"""The PCI bus, scanned once for every probe."""

from __future__ import annotations

import posixpath
from functools import cached_property
from typing import Callable, Mapping, NamedTuple, TypeVar

from ..base.parsing import address_order, attempt, hex_id, integer, matching, pairs, pci_address
from ..machine.host import Host
from ..model.facts.device import Accelerator, Driver

Device = TypeVar("Device", bound=Accelerator)

DEVICES = "sys/bus/pci/devices"
DISPLAY_CLASS = "03"
BRIDGE_CLASS = "06"
COPROCESSOR_CLASS = "0b40"
ACCELERATOR_CLASS = "12"
PASSTHROUGH_DRIVERS = ("vfio-pci", "pci-stub", "pciback")

_class_code = matching(r"0x([0-9a-f]{4})[0-9a-f]{2}\Z")


class PciFunction:
    """Identity is read at once. The rest is read on demand, since few functions are of interest."""

    def __init__(self, host: Host, address: str) -> None:
        self._host = host
        self.address = address
        self.folder = f"{DEVICES}/{address}"
        self.vendor_id = self._identity("vendor", hex_id, "PCI_ID", slice(0, 4))
        self.device_id = self._identity("device", hex_id, "PCI_ID", slice(5, 9))
        self.pci_class = self._identity("class", _class_code, "PCI_CLASS", slice(0, 4))

    def _identity(self, name: str, parse: Callable[[str], str], uevent_key: str, part: slice) -> str | None:
        value = self._host.value(f"{self.folder}/{name}", parse)
        if value is not None:
            return value
        uevent = self._host.value(f"{self.folder}/uevent", lambda text: pairs(text, "="), quiet=True) or {}
        if uevent_key not in uevent:
            return None
        return attempt(hex_id, "0x" + uevent[uevent_key].zfill(6)[part].lower())

    def is_of_class(self, *prefixes: str) -> bool:
        return self.pci_class is not None and self.pci_class.startswith(prefixes)

    @cached_property
    def driver(self) -> str | None:
        return self._host.link_name(f"{self.folder}/driver")

    @cached_property
    def parent(self) -> str | None:
        """The physical function, if this is a virtual one."""
        return self._host.link_name(f"{self.folder}/physfn")

    @property
    def first_of_card(self) -> str:
        """The address of function 0, since a card can have several functions."""
        return f"{(self.parent or self.address)[:-1]}0"

    @cached_property
    def enabled_vfs(self) -> int:
        enabled = self._host.value(f"{self.folder}/sriov_numvfs", integer, optional=True)
        if enabled is None:
            return sum(name.startswith("virtfn") for name in self._host.entries(self.folder))
        return enabled

    @cached_property
    def numa_node(self) -> int | None:
        node = self._host.value(f"{self.folder}/numa_node", integer, optional=True)
        return node if node is not None and node >= 0 else None

    def describe(self, kind: type[Device], vendor: str, kernel_driver: str | None = None) -> Device:
        """What the bus alone shows of an accelerator. It is usable under the given driver, or else any real one."""
        return kind(
            address=self.address,
            vendor=vendor,
            device_id=self.device_id,
            pci_class=self.pci_class,
            on_bus=True,
            numa_node=self.numa_node,
            driver=self.driver,
            usable=self.driver == kernel_driver if kernel_driver else self.driver not in (None, *PASSTHROUGH_DRIVERS),
            parent=self.parent,
            enabled_vfs=self.enabled_vfs,
        )


class PciBus(NamedTuple):
    functions: dict[str, PciFunction]
    readable: bool

    def rules_out(self, *classes: str) -> bool:
        """Whether finding no device of these classes means that there is none."""
        unidentified = (function for function in self.functions.values() if function.vendor_id is None)
        return self.readable and not any(each.pci_class is None or each.is_of_class(*classes) for each in unidentified)

    def lacks(self) -> bool | None:
        """The ``on_bus`` of a device that a driver reports and the scan did not find."""
        return False if self.readable else None


def scan_bus(host: Host) -> PciBus:
    names = host.listing(DEVICES)
    addresses = sorted((name for name in names or () if attempt(pci_address, name)), key=address_order)
    return PciBus({address: PciFunction(host, address) for address in addresses}, names is not None)


def probe_vendors(
    host: Host, bus: PciBus, probes: Mapping[str, Callable[[Host, PciBus], tuple[list[Device], Driver]]]
) -> tuple[list[Device], dict[str, Driver]]:
    """Every vendor's devices, by address, and the drivers of the vendors that have any."""
    answers = {vendor: probe(host, bus) for vendor, probe in probes.items()}
    devices = [device for found, _driver in answers.values() for device in found]
    drivers = {vendor: driver for vendor, (found, driver) in answers.items() if found}
    return sorted(devices, key=lambda device: address_order(device.address)), drivers


def answers_on_bus(host: Host, address: str) -> bool | None:
    """A device that is gone reads as all ones. Its ids alone won't do: a guest's virtual function can have such."""
    header = host.first_bytes(f"{DEVICES}/{address}/config", 16)
    return None if header is None or len(header) < 4 else set(header) != {0xFF}


def port_above(folder: str) -> str | None:
    """The bridge that a function's resolved folder lies in, if it is not on a root bus."""
    parent = posixpath.dirname(folder)
    return parent if attempt(pci_address, posixpath.basename(parent)) else None
