"""NPUs of every vendor, and their counts."""

from __future__ import annotations

from ...base.parsing import address_order
from ...machine.host import Host
from ...model.facts.device import count_true
from ...model.facts.npu import NpuFacts
from ...model.named_hardware import SiteAccelerators
from ..pci import ACCELERATOR_CLASS, PciBus, probe_vendors
from .ascend import ASCEND
from .furiosa import FURIOSA
from .gaudi import GAUDI
from .neuron import NEURON
from .qualcomm import QUALCOMM
from .rebellions import REBELLIONS
from .site_named import add_site_named
from .tenstorrent import TENSTORRENT
from .unknown_make import npus_of_unknown_make

VENDORS = (ASCEND, FURIOSA, GAUDI, NEURON, QUALCOMM, REBELLIONS, TENSTORRENT)


def probe_npus(host: Host, bus: PciBus, site: SiteAccelerators = ()) -> NpuFacts:
    devices, drivers = probe_vendors(host, bus, {vendor.name: vendor.probe for vendor in VENDORS})
    if site:
        by_address = {npu.address: npu for npu in devices}
        add_site_named(host, bus, site, by_address, drivers)
        devices = [by_address[address] for address in sorted(by_address, key=address_order)]
    # Beside NPUs that we know, such a device is some other card, and must not spoil their count.
    devices = devices or npus_of_unknown_make(bus, [vendor.vendor_id for vendor in VENDORS])
    if not devices and not bus.rules_out(ACCELERATOR_CLASS):
        return NpuFacts()
    physical = [npu for npu in devices if npu.parent is None]
    cards = {npu.card for npu in physical}
    return NpuFacts(
        on_bus=count_true(npu.on_bus for npu in physical),
        usable=count_true(npu.usable for npu in physical),
        virtual_functions=len(devices) - len(physical),
        cards=None if None in cards else len(cards),
        dies=sum(max(1, len(npu.names)) for npu in physical),
        drivers=drivers,
        devices=tuple(devices),
    )
