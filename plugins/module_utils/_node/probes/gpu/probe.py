"""GPUs of every vendor, and their counts."""

from __future__ import annotations

from typing import Sequence

from ...machine.host import Host
from ...model.display_cards import set_display_cards_apart
from ...model.facts.gpu import Gpu, GpuFacts, with_devices
from ..pci import DISPLAY_CLASS, PciBus, probe_vendors
from . import amd, nvidia

VENDORS = {
    "amd": amd.probe,
    "nvidia": nvidia.probe,
}


def probe_gpus(host: Host, bus: PciBus) -> GpuFacts:
    devices, drivers = probe_vendors(host, bus, VENDORS)
    if not devices and not bus.rules_out(DISPLAY_CLASS):
        return GpuFacts()
    clique = _common_clique(host, [gpu for gpu in devices if gpu.parent is None])
    facts = GpuFacts(nvswitches=nvidia.count_switches(bus), clique=clique, drivers=drivers)
    return set_display_cards_apart(with_devices(facts, devices))


def _common_clique(host: Host, gpus: Sequence[Gpu]) -> str | None:
    cliques = sorted({gpu.clique for gpu in gpus if gpu.clique})
    if len(cliques) > 1:
        host.warn(f"the GPUs disagree on their NVLink clique: {', '.join(cliques)}")
    return cliques[0] if len(cliques) == 1 else None
