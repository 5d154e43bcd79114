"""GpuThrottle: no GPU's hardware is slowing it down. A software power cap is normal under load."""

from __future__ import annotations

from typing import Iterator

from ...model.facts.gpu import Gpu
from ...model.readings.gpu import AmdHealth, NvidiaHealth
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, fault, passed, skipped, unknown, warning
from ..expect import Expect
from .selection import NEEDS, is_vgpu, judge_each


def _judge(reading: Reading, _expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    return judge_each(reading, _judge_nvidia, _judge_amd)


def _judge_nvidia(gpu: Gpu, health: NvidiaHealth) -> Iterator[Finding]:
    slowdown = health.slowdown
    causes = {"heat": slowdown.hardware_thermal, "the power brake": slowdown.power_brake}
    named = " and ".join(cause for cause, is_active in causes.items() if is_active)
    if slowdown.hardware and slowdown.idle and not named:  # the driver also says so while it changes the clocks
        yield warning("hardware slowdown while idle, with no cause given")
    elif named or slowdown.hardware:
        yield fault(f"hardware slowdown, from {named}" if named else "hardware slowdown", "inspect")
    if slowdown.software_thermal:
        yield warning("the driver is slowing it down for heat")
    if slowdown.hardware is not None:
        yield passed()
    elif is_vgpu(gpu):
        yield skipped("a vGPU's guest is not shown its clocks")
    else:
        yield unknown("its reasons for slowing down can't be read")


def _judge_amd(_gpu: Gpu, health: AmdHealth) -> Iterator[Finding]:
    if not health.overheated:
        yield skipped("the GPUs report no temperature limits")
    elif any(health.overheated):
        yield fault("is at the temperature where it slows down", "inspect")
    else:
        yield unknown("its temperatures can't be read") if None in health.overheated else passed()


CHECK = Check("GpuThrottle", "No GPU is slowed down by its hardware", _judge, NoLimits(), NEEDS)
