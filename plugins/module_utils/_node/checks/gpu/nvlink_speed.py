"""NvlinkSpeed: every NVLink that should be up is, at its full speed."""

from __future__ import annotations

from typing import Iterable, Iterator

from ...model.facts.gpu import Gpu
from ...model.readings.gpu import GpuLinks
from ...model.readings.node import Reading
from ...model.verdict import Entity, Finding
from ..check import Check, NoLimits, accelerator, cleared, fault, passed, skipped, unknown, warning
from ..expect import Expect, ExpectedGpus
from .nvlink_wiring import has_all_links_wired, is_fully_bridged, wired_links
from .selection import NEEDS, is_vgpu, no_answer, own_gpus, without_gpus

_SLOW_SHARE = 0.9  # of the fastest link of the same model, where no speed is declared


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    if expect.gpu.nvlinks == 0:
        yield skipped("the node is declared to have no NVLinks")
        return
    gpus = own_gpus(reading, "nvidia")
    if not gpus:
        yield without_gpus(reading, "nvidia")
    yield from (cleared(accelerator(gpu)) for gpu in gpus if gpu.partitioned)
    unlisted = {gpu.address: gpu for gpu in gpus}
    for links in reading.nvlinks.gpus:
        gpu = _owner(gpus, links)
        unlisted.pop(gpu.address, None)
        by_number = Entity("gpu", name=str(links.gpu_index), uuid=links.uuid)
        entity = accelerator(gpu) if gpu.address else by_number
        if gpu.address and links.is_whole:
            yield cleared(by_number)
        yield from (each._replace(entity=entity) for each in _judge_links(reading, gpu, links, expect.gpu))
    yield from (_judge_unlisted(reading, gpu, expect.gpu) for gpu in unlisted.values())


def _owner(gpus: list[Gpu], links: GpuLinks) -> Gpu:
    """By number too, since a capture's UUIDs may be masked."""
    same_uuid = [gpu for gpu in gpus if gpu.uuid == links.uuid]
    candidates = same_uuid if len(same_uuid) == 1 else [gpu for gpu in gpus if gpu.index == links.gpu_index]
    return candidates[0] if candidates else Gpu("", "nvidia", product=links.product)


def _judge_unlisted(reading: Reading, gpu: Gpu, declared: ExpectedGpus) -> Finding:
    nvlinks = reading.nvlinks
    if gpu.index is None or not gpu.usable:
        return no_answer(reading, gpu)
    if gpu.partitioned:
        return skipped("MIG turns NVLink off")
    if is_vgpu(gpu) and not (declared.nvlinks or nvlinks.trouble):
        return skipped("the vGPU has no NVLink")
    if nvlinks.problem:
        return unknown(f"nvidia-smi nvlink {nvlinks.problem}", accelerator(gpu))
    if declared.nvlinks or declared.nvlink_gbytes or any(each.product == gpu.product for each in nvlinks.gpus):
        return unknown("nvidia-smi lists no NVLinks for it", accelerator(gpu))
    return skipped("the GPUs have no NVLink")


def _judge_links(reading: Reading, gpu: Gpu, links: GpuLinks, declared: ExpectedGpus) -> Iterator[Finding]:
    if gpu.partitioned:
        yield skipped("MIG turns NVLink off")
        return
    alike = [each.speeds for each in reading.nvlinks.gpus if each.product == links.product]
    fastest = max((speed or 0 for each in alike for speed in each.values()), default=0)
    least = declared.nvlink_gbytes or _SLOW_SHARE * fastest
    if slow := {link: speed for link, speed in links.speeds.items() if speed and speed < least}:
        yield fault(f"slow NVLinks: {_numbers(slow)}, down to {min(slow.values()):g} GB/s", "check-link")
    if not links.is_whole:
        yield unknown("its list of NVLinks is cut short or garbled")
    if declared.nvlinks:
        yield _judge_count(links, declared.nvlinks)
    elif is_fully_bridged(links):
        yield passed()
    elif has_all_links_wired(reading, gpu):
        yield _judge_count(links, wired_links(gpu, max(map(len, alike))))
    elif not links.active:
        yield skipped("the GPUs have no NVLink in use")
    elif inactive := _inactive(links):
        yield warning(f"inactive NVLinks: {_numbers(inactive)}, which may not be wired", "check-link")
    else:
        yield passed()


def _judge_count(links: GpuLinks, wanted: int) -> Finding:
    if links.all_inactive:
        return fault("all its NVLinks are inactive", "reset")
    inactive, active = _inactive(links), links.active
    if active and active >= wanted:
        return passed()
    if inactive:
        return fault(f"inactive NVLinks: {_numbers(inactive)}", "reset")
    if active and links.is_whole:
        return fault(f"has {active} of {wanted} NVLinks", "reset")
    return unknown("its list of NVLinks is cut short or garbled")


def _inactive(links: GpuLinks) -> list[int]:
    return [link for link, speed in links.speeds.items() if speed == 0]


def _numbers(links: Iterable[int]) -> str:
    return ", ".join(map(str, links))


CHECK = Check(
    "NvlinkSpeed", "NVLink speeds are as expected", _judge, NoLimits(), (*NEEDS, "nvlinks"), waits_for_links=True
)
