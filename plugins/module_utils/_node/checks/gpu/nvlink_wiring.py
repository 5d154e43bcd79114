"""Which of a GPU's NVLinks lead anywhere. The tools call a link without a peer inactive or down, like a dead one."""

from __future__ import annotations

import re

from ...model.facts.gpu import Gpu
from ...model.readings.gpu import GpuLinks
from ...model.readings.node import Reading
from .selection import is_on_baseboard, own_gpus

_LARGEST_MESH = 4  # GPUs that are wired to each other without a switch
_CARD = re.compile(r"\bPCIe\b", re.IGNORECASE)
_EXPORT_MODEL = re.compile(r"\b[AH]800\b")
_EXPORT_MODEL_LINKS = 8
_CUBE_MESH = 8  # the SXM2 board on which every link is wired; smaller ones, and a guest's part, leave some over
_HOPPER_CARD = re.compile(r"\bH100 (PCIe|NVL)\b")
_BRIDGED_HOPPER_LINKS = {link: link % 6 < 4 for link in range(18)}  # each of three bridges carries four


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
    if "SXM2" in (gpu.product or "") and len(alike) >= _CUBE_MESH - 1 and all(each in gpus for each in alike):
        peers = (each for each in reading.nvlinks.gpus if each.product == gpu.product and each.is_whole)
        return any(0 < each.active == len(each.speeds) for each in peers)
    return is_on_baseboard(reading, gpu)


def is_fully_bridged(links: GpuLinks) -> bool:
    """An H100 card lists all the links of its chip, of which a third reach no connector."""
    is_up = {link: speed != 0 for link, speed in links.speeds.items()}
    return bool(_HOPPER_CARD.search(links.product)) and is_up == _BRIDGED_HOPPER_LINKS


def wired_links(gpu: Gpu, listed: int) -> int:
    """How many of the links that are listed for a GPU on a baseboard must be up."""
    return min(listed, _EXPORT_MODEL_LINKS) if _EXPORT_MODEL.search(gpu.product or "") else listed
