"""DcgmiHealth: DCGM's health watches have seen no failure. DCGM does not know what the node should have."""

from __future__ import annotations

from typing import Iterator, Literal

from ...model.facts.gpu import Gpu
from ...model.readings.gpu import DcgmCause, DcgmIncident
from ...model.readings.node import Reading
from ...model.verdict import WORST_FIRST, Entity, Finding
from ..check import Check, NoLimits, accelerator, fault, if_passing, passed, skipped, unknown, warning
from ..expect import Expect, ExpectedGpus
from .nvlink_wiring import has_all_links_wired, is_fully_bridged, wired_links
from .selection import NEEDS, own_gpus, without_gpus

Weight = Literal["fault", "unknown", "warn", "pass"]


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    dcgm = reading.dcgm
    if not own_gpus(reading, "nvidia"):
        yield without_gpus(reading, "nvidia")
    elif dcgm.unused:
        yield skipped(dcgm.unused)
    elif dcgm.problem:
        yield unknown(dcgm.problem)
    else:
        yield passed()
        if dcgm.incidents:
            yield if_passing("DCGM misses only links or services that this node does not use")
        for incident in dcgm.incidents:
            yield from _judge_incident(reading, incident, expect.gpu)


def _judge_incident(reading: Reading, incident: DcgmIncident, declared: ExpectedGpus) -> Iterator[Finding]:
    gpu, entity = None, None
    if incident.gpu_index is not None:
        gpu = next((each for each in reading.gpu.devices if each.index == incident.gpu_index), None)
        entity = accelerator(gpu) if gpu else Entity("gpu", name=str(incident.gpu_index))
    weights = [_weigh(reading, cause, gpu, entity, declared) for cause in incident.causes]
    weight = min(weights, key=WORST_FIRST.index)
    if weight == "fault" and incident.is_failure:
        yield fault(incident.text, "inspect", entity)
    elif weight == "unknown" and incident.is_failure:
        reason = "the node has only just booted" if reading.clock.is_booting else "nvidia-smi does not confirm it"
        yield unknown(f"{reason}: {incident.text}", entity)
    elif weight != "pass":
        yield warning(incident.text, entity=entity)


def _weigh(
    reading: Reading, cause: DcgmCause, gpu: Gpu | None, entity: Entity | None, declared: ExpectedGpus
) -> Weight:
    weight: Weight
    if cause == "imex":  # GpuImex can tell whether it is meant to be running
        return "pass" if declared.imex is False else "warn"
    if cause == "fabric":
        weight = "pass" if declared.fabric_manager is False or (gpu and gpu.partitioned) else "fault"
    elif cause == "link-down" and declared.nvlinks == 0:
        weight = "pass"
    elif cause == "link-down":
        # A switch's port may have no GPU, or one that is in MIG mode. A GPU's own end is reported too.
        weight = _weigh_down_link(reading, gpu, declared) if gpu else "unknown" if entity else "warn"
    else:
        return "warn" if cause == "mild" else "fault"
    return "unknown" if weight == "fault" and reading.clock.is_booting else weight


def _weigh_down_link(reading: Reading, gpu: Gpu, declared: ExpectedGpus) -> Weight:
    if gpu.partitioned:
        return "pass"
    links = next((each for each in reading.nvlinks.gpus if each.gpu_index == gpu.index), None)
    active, listed = (links.active, len(links.speeds)) if links else (0, 0)
    if links and is_fully_bridged(links) and not declared.nvlinks:
        return "pass"
    if not (declared.nvlinks or has_all_links_wired(reading, gpu)):
        return "warn" if active else "pass"
    # Enough links excuse DCGM only if the tool also shows some that are spare.
    return "pass" if (declared.nvlinks or wired_links(gpu, listed)) <= active < listed else "fault"


CHECK = Check("DcgmiHealth", "DCGMI health check passed", _judge, NoLimits(), (*NEEDS, "nvlinks", "dcgm"))
