"""Rebellions ATOM and REBEL: sysfs for what is there, and the vendor's tool for serials, memory and dies."""

from __future__ import annotations

from dataclasses import replace

from ...base.ordering import natural_key
from ...machine.host import Host
from ...model.facts.device import Driver
from ...model.facts.npu import Npu
from ..pci import PciBus
from .rbln_stat import Row, query
from .vendor import NpuVendor, first_version

CLASS_FOLDER = "sys/class/rebellions"

# By the physical function's id. The virtual function's is one higher.
_PRODUCTS = {
    0x1020: "RBLN-CA02",
    0x1110: "RBLN-CA11",
    0x1120: "RBLN-CA12",
    0x1150: "RBLN-CA15",
    0x1210: "RBLN-CA21",
    0x1220: "RBLN-CA22",
    0x1250: "RBLN-CA25",
    0x2030: "RBLN-CR03",
    0x2130: "RBLN-CR13",
    0x2230: "RBLN-CR23",
}
_FAMILIES = {"RBLN-CA": "ATOM", "RBLN-CR": "REBEL"}
_SEVERAL_DIES = ("RBLN-CA15", "RBLN-CA25")


class _Rebellions(NpuVendor):
    def probe(self, host: Host, bus: PciBus) -> tuple[list[Npu], Driver]:
        npus = {npu.address: npu for npu in self.on_bus(host, bus)}
        if not npus and bus.functions:
            return [], Driver()
        answer = query(host)
        if answer.problem and answer.status != "absent" and npus:
            host.warn(f"{answer.tool} {answer.problem}, so what only it reports is unknown")
        if answer.status == "ok":  # then the tool's list says which devices the driver serves
            npus = {address: replace(npu, usable=False) for address, npu in npus.items()}
        for row in sorted(answer.rows, key=lambda row: natural_key(row.name)):
            known = npus.get(row.address) or Npu(row.address, self.name, row.device_id, on_bus=bus.lacks())
            npus[row.address] = _with_row(known, row)
        driver = Driver(version=self.driver_version(host) or answer.driver_version, tool=answer.status)
        return [_finish(npu) for npu in npus.values()], driver

    def driver_version(self, host: Host) -> str | None:
        names = sorted(host.entries(CLASS_FOLDER), key=natural_key)
        paths = (f"{CLASS_FOLDER}/{name}/kernel_version" for name in names)
        return first_version(host, paths) or super().driver_version(host)


def _with_row(npu: Npu, row: Row) -> Npu:
    return replace(
        npu,
        usable=True,
        product=npu.product or row.product,
        serial=row.serial,
        uuid=row.uuid,
        firmware=row.firmware,
        memory_mib=row.memory_mib,
        numa_node=row.numa_node if npu.numa_node is None else npu.numa_node,
        names=npu.names if row.name in npu.names else (*npu.names, row.name),
    )


def _finish(npu: Npu) -> Npu:
    """Dies of one card share a serial. Without it, only a card of one die can be told from its neighbours."""
    card = npu.serial or (None if npu.product in _SEVERAL_DIES else npu.parent or npu.address)
    return replace(npu, family=_FAMILIES.get((npu.product or "")[: len("RBLN-CA")]), card=card)


REBELLIONS = _Rebellions(
    name="rebellions",
    vendor_id="1eff",
    products={f"{device + offset:04x}": product for device, product in _PRODUCTS.items() for offset in (0, 1)},
    kernel_module="rebellions",
    product_files=((CLASS_FOLDER, "card_name"),),
)
