"""GpuPcie: each GPU's link has its full width. Its speed is no guide, since an idle GPU lowers that."""

from __future__ import annotations

from typing import Iterator

from ...model.facts.gpu import Gpu
from ...model.readings.gpu import NvidiaHealth
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, accelerator, fault, passed, skipped, unknown, warning
from ..expect import Expect
from .selection import NEEDS, is_on_baseboard, no_answer, own_gpus, without_gpus


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    gpus = own_gpus(reading)
    if not gpus:
        yield without_gpus(reading)
    for gpu in gpus:
        yield _judge_link(reading, gpu, expect.gpu.pcie_width)._replace(entity=accelerator(gpu))


def _judge_link(reading: Reading, gpu: Gpu, declared: int | None) -> Finding:
    health = reading.gpu_health
    link, smi = health.links[gpu.address], health.nvidia.get(gpu.address, NvidiaHealth())
    if gpu.address in health.lost:
        return no_answer(reading, gpu)
    if smi.is_chip_to_chip:
        return skipped("the GPUs reach their processors by NVLink, not PCIe")
    width = _narrowest(link.width, smi.width)
    full = declared or _narrowest(link.max_width, smi.max_width, link.slot_width)
    if width is None or full is None:
        return unknown("the width of its PCIe link can't be read")
    if width >= full:
        return passed()
    message = f"its PCIe link is x{width}, not x{full}"
    if declared or _has_all_lanes_wired(reading, gpu):
        return fault(message, "inspect")
    return warning(f"{message}, which may be the slot's design")


def _narrowest(*widths: int | None) -> int | None:
    return min(filter(None, widths), default=None)


def _has_all_lanes_wired(reading: Reading, gpu: Gpu) -> bool:
    """Clouds put x16 cards in x8 slots, and show their guests a made-up port."""
    is_bare_metal = gpu.vendor == "amd" or gpu.virtualization == "None"
    slot_is_known = is_bare_metal and reading.gpu_health.links[gpu.address].slot_width is not None
    return slot_is_known or is_on_baseboard(reading, gpu)


CHECK = Check("GpuPcie", "Node has the expected PCIe bandwidth", _judge, NoLimits(), NEEDS)
