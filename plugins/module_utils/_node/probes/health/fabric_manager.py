"""NVIDIA's Fabric Manager, on nodes that have NVSwitches or are declared to run it."""

from __future__ import annotations

import re

from ...machine.host import Host
from ...model.facts.gpu import GpuFacts
from ...model.readings.gpu import Service
from .services import read_service

UNITS = ("nvidia-fabricmanager.service", "nvidia-fabric-manager.service")

_SUPERCHIP = re.compile(r"\bG[BH][23]00\b")
_GPUS_OF_A_TRAY = 4


def probe_fabric_manager(host: Host, gpus: GpuFacts, expected: bool | None) -> Service:
    served = [gpu for gpu in gpus.devices if gpu.vendor == "nvidia" and gpu.usable is not False]
    if expected is False or not served or not (expected or gpus.nvswitches):
        return Service()
    # A tray's fabric is managed from the rack's switches. The unit may be installed on it, and always fails.
    is_tray = any(_SUPERCHIP.search(gpu.product or "") for gpu in served)
    if not gpus.nvswitches and (is_tray or (gpus.clique and len(served) <= _GPUS_OF_A_TRAY)):
        return Service()
    return read_service(host, UNITS, "nv-fabricmanager", may_ask=bool(expected))
