"""What lies behind each PCIe port. It is remembered, since a hot-plug slot removes a device that has failed."""

from __future__ import annotations

from ...machine.host import Host
from ...model.readings.clock import Memory
from ...model.readings.pcie import Occupants
from ..pci import PciBus

_NVME_CLASS = "0108"
_PORT_CLASS = "0604"


def probe_occupants(host: Host, bus: PciBus, memory: Memory) -> Occupants:
    drives, others = map(set, memory.get("occupants") or ((), ()))
    for function in bus.functions.values():
        if function.pci_class not in (None, _PORT_CLASS):
            path = host.resolve(function.folder).split("/")
            (drives if function.pci_class == _NVME_CLASS else others).update(name for name in path if "." in name)
    memory["occupants"] = [sorted(drives), sorted(others)]
    return Occupants(frozenset(drives), frozenset(others))
