"""GpuFabricMgr: every GPU behind an NVSwitch has joined its fabric, and Fabric Manager still runs."""

from __future__ import annotations

import re
from typing import Iterator

from ...model.facts.gpu import Gpu
from ...model.readings.gpu import Fabric, NvidiaHealth
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, about, fault, fault_if, if_passing, passed, skipped, unknown, warning
from ..expect import Expect
from .selection import NEEDS, judge_each, own_gpus

_BEFORE_HOPPER = re.compile(r"\b(?:V100S?|A100|A800)\b")  # these never report a fabric state


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    declared, is_running = expect.gpu.fabric_manager, reading.fabric_manager.is_running
    if declared is False:
        yield skipped("the node is declared to have no Fabric Manager")
        return
    if is_running is not None and own_gpus(reading, "nvidia"):
        yield from fault_if(not is_running, "service", fault("Fabric Manager is not running", "fix-software"))
    if reading.fabric_manager.problem and own_gpus(reading, "nvidia"):
        yield about("service", unknown(reading.fabric_manager.problem))
    if not is_running:
        yield if_passing("The GPUs have joined their fabric")
    any_reports = any(each.fabric for each in reading.gpu_health.nvidia.values())

    def judge_gpu(gpu: Gpu, health: NvidiaHealth) -> Iterator[Finding]:
        if health.fabric:
            yield _judge_fabric(gpu, health.fabric)
        elif is_running and not any_reports:
            yield passed()
        elif declared and not _BEFORE_HOPPER.search(gpu.product or ""):
            yield unknown("reports no fabric state")
        else:
            yield skipped("the GPUs report no fabric state")

    yield from judge_each(reading, nvidia=judge_gpu)


def _judge_fabric(gpu: Gpu, fabric: Fabric) -> Finding:
    if fabric.state in ("Not Started", "In Progress"):
        if gpu.partitioned:  # the driver suspends its probe of the fabric
            return skipped("MIG takes the GPUs out of their fabric")
        return fault(f"has not joined its fabric ({fabric.state}): check Fabric Manager", "fix-software")
    if fabric.state != "Completed" or fabric.status in ("", "N/A", "GPU is lost", "Insufficient Permissions"):
        return unknown("its fabric state can't be read")
    if fabric.status != "Success":
        return fault(f"failed to join its fabric ({fabric.status})", "reset")
    if fabric.summary == "Unhealthy" or (fabric.is_route_unhealthy and not fabric.summary):
        return fault("its fabric is unhealthy", "check-link")
    if fabric.summary == "Limited Capacity" or fabric.bandwidth == "Degraded":
        return warning("its fabric has less than its full bandwidth", "check-link")
    return passed()


CHECK = Check(
    "GpuFabricMgr", "Fabric Manager is running", _judge, NoLimits(), (*NEEDS, "fabric_manager"), waits_for_links=True
)
