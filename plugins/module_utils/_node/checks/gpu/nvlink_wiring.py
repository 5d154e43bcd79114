"""Which of a GPU's NVLinks lead anywhere. The tools call a link without a peer inactive or down, like a dead one."""

from __future__ import annotations

import re

from ...model.facts.gpu import Gpu
from ...model.readings.node import Reading
from .selection import is_on_baseboard, own_gpus

_LARGEST_MESH = 4  # GPUs that are wired to each other without a switch
_CARD = re.compile(r"\bPCIe\b", re.IGNORECASE)
_EXPORT_MODEL = re.compile(r"\b[AH]800\b")
_EXPORT_MODEL_LINKS = 8


def has_all_links_wired(reading: Reading, gpu: Gpu) -> bool:
    """A card may lack its bridges, and a peer that is in MIG mode or in another machine drops its end."""
    gpus, health = own_gpus(reading, "nvidia"), reading.gpu_health.nvidia.get(gpu.address)
    if _CARD.search(gpu.product or "") or (len(gpus) == 1 and gpu.address and not gpu.index):
        return False
    if health and health.fabric:
        return True
    alike = [each for each in reading.gpu.devices if each.parent is None and each.device_id == gpu.device_id]
    if len(gpus) <= _LARGEST_MESH and any(each.partitioned or each not in gpus for each in (*gpus, *alike)):
        return False
    if reading.gpu.nvswitches:
        return True
    if (gpu.virtualization or "").upper() in ("PASS-THROUGH", "VGPU"):
        has_no_link = not any(each.active for each in reading.nvlinks.gpus)
        if len(gpus) < _LARGEST_MESH or (len(gpus) == _LARGEST_MESH and has_no_link):
            return False
    return is_on_baseboard(reading, gpu)


def wired_links(gpu: Gpu, listed: int) -> int:
    """How many of the links that are listed for a GPU on a baseboard must be up."""
    return min(listed, _EXPORT_MODEL_LINKS) if _EXPORT_MODEL.search(gpu.product or "") else listed
