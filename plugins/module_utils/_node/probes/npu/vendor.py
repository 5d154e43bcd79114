"""What the NPU probe needs to know about a vendor."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Iterable, Mapping

from ...base.parsing import attempt, pci_address, version
from ...machine.host import Host
from ...model.facts.device import Driver
from ...model.facts.npu import Npu
from ..pci import ACCELERATOR_CLASS, BRIDGE_CLASS, PciBus, PciFunction


@dataclass(frozen=True)
class NpuVendor:
    """Enough for most vendors as it stands. One whose driver tells more overrides a method."""

    name: str
    vendor_id: str
    products: Mapping[str, str]  # by device id
    kernel_module: str | None = None
    makes_other_devices: bool = False
    # Class folders, each with the file under a device's entry that names its product.
    product_files: tuple[tuple[str, str], ...] = ()

    def owns(self, function: PciFunction) -> bool:
        if function.vendor_id not in (None, self.vendor_id):
            return False
        if function.driver and function.driver in (self.kernel_module, f"{self.kernel_module}-driver"):
            return True
        return function.vendor_id is not None and self.is_npu(function)

    def is_npu(self, function: PciFunction) -> bool:
        """Of one of the vendor's functions, whose id may be one that we don't know."""
        if self.makes_other_devices:
            return function.device_id in self.products or function.is_of_class(ACCELERATOR_CLASS)
        return not function.is_of_class(BRIDGE_CLASS)

    def probe(self, host: Host, bus: PciBus) -> tuple[list[Npu], Driver]:
        npus = self.on_bus(host, bus)
        return npus, Driver(version=self.driver_version(host)) if npus else Driver()

    def on_bus(self, host: Host, bus: PciBus) -> list[Npu]:
        npus = {
            address: replace(
                function.describe(Npu, self.name),
                product=self.products.get(function.device_id or ""),
                card=function.parent or address,
            )
            for address, function in bus.functions.items()
            if self.owns(function)
        }
        for folder, product_file in self.product_files if npus else ():
            for name in host.entries(folder):
                address = attempt(pci_address, host.link_name(f"{folder}/{name}/device"))
                product = host.line(f"{folder}/{name}/{product_file}", optional=True)
                product = None if product == "unknown" else product  # a card that is newer than its driver
                for npu in _described_by(address, npus):
                    names = (*npu.names, name) if address else npu.names
                    npus[npu.address] = replace(npu, product=product or npu.product, names=names)
        return list(npus.values())

    def driver_version(self, host: Host) -> str | None:
        return first_version(host, [f"sys/module/{self.kernel_module}/version"] if self.kernel_module else [])


def first_version(host: Host, paths: Iterable[str]) -> str | None:
    versions = (host.value(path, lambda text: text and version(text), optional=True) for path in paths)
    return next(filter(None, versions), None)


def _described_by(address: str | None, npus: Mapping[str, Npu]) -> list[Npu]:
    """An entry with no link to its function can speak only for a node whose devices are all alike."""
    if address is not None:
        return [npus[address]] if address in npus else []
    physical_ids = {npu.device_id for npu in npus.values() if npu.parent is None}
    return list(npus.values()) if len(physical_ids) == 1 else []
