"""The accelerators that the site has named."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator

from ...machine.host import Host
from ...model.facts.device import Driver
from ...model.facts.npu import Npu
from ...model.named_hardware import SiteAccelerator, SiteAccelerators
from ..pci import PciBus, PciFunction
from .vendor import first_version


def add_site_named(
    host: Host, bus: PciBus, site: SiteAccelerators, npus: dict[str, Npu], drivers: dict[str, Driver]
) -> None:
    """``npus`` go by address. One of a vendor that we know keeps all that we read of it, but for its product."""
    for named, function in _named_functions(host, bus, site):
        npu = npus.get(function.address) or replace(function.describe(Npu, named.vendor), card=function.first_of_card)
        npus[npu.address] = replace(npu, product=named.product)
        if npu.vendor.lower() != named.vendor.lower():
            host.warn(f"site accelerator {named.product}: its vendor is known as {npu.vendor}, and keeps that name")
        if npu.vendor not in drivers or (npu.usable and not drivers[npu.vendor].version):
            files = [f"{function.folder}/driver/module/version", f"sys/module/{npu.driver}/version"]
            version = first_version(host, files if npu.usable else [])
            drivers[npu.vendor] = replace(drivers.get(npu.vendor, Driver()), version=version)


def _named_functions(host: Host, bus: PciBus, site: SiteAccelerators) -> Iterator[tuple[SiteAccelerator, PciFunction]]:
    for named in site:
        found = [each for each in bus.functions.values() if named.may_be(each.vendor_id, each.device_id)]
        if len(ids := sorted({f"{each.vendor_id}:{each.device_id}" for each in found})) > 1:
            host.warn(f"site accelerator {named.product} is not counted: it may be {' or '.join(ids)}; quote its ids")
        else:
            yield from ((named, function) for function in found)
