"""GpuFabricMgr: every GPU behind an NVSwitch has joined its fabric."""

from __future__ import annotations

from typing import Iterable

from ...model.readings.gpu import Fabric
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, fault, passed, skipped, unknown, warning
from ..expect import Expect
from .selection import NEEDS, judge_each


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterable[Finding]:
    declared = expect.gpu.fabric_manager
    if declared is False:
        return [skipped("the node is declared to have no Fabric Manager")]
    return judge_each(reading, nvidia=lambda _gpu, health: [_judge_fabric(health.fabric, declared)])


def _judge_fabric(fabric: Fabric | None, declared: bool | None) -> Finding:
    if fabric is None:
        return unknown("reports no fabric state") if declared else skipped("the GPUs report no fabric state")
    if fabric.state in ("Not Started", "In Progress"):
        return fault(f"has not joined its fabric ({fabric.state}): check Fabric Manager", "fix-software")
    if fabric.state != "Completed" or fabric.status in ("", "N/A", "GPU is lost"):
        return unknown("its fabric state can't be read")
    if fabric.status != "Success":
        return fault(f"failed to join its fabric ({fabric.status})", "reset")
    if fabric.summary == "Unhealthy":
        return fault("its fabric is unhealthy", "check-link")
    if fabric.summary == "Limited Capacity" or fabric.bandwidth == "Degraded":
        return warning("its fabric has less than its full bandwidth", "check-link")
    return passed()


CHECK = Check("GpuFabricMgr", "Fabric Manager is running", _judge, NoLimits(), NEEDS, waits_for_links=True)
