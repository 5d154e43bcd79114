"""GpuRowRemap: no NVIDIA GPU is waiting to take bad memory out of use, or has failed to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator

from ...base.settings import setting
from ...base.values import as_int
from ...model.facts.gpu import Gpu
from ...model.readings.gpu import NvidiaHealth, Repairs
from ...model.readings.node import Reading
from ...model.verdict import Action, Finding
from ..check import Check, fault, fault_if, passed, skipped, unknown, warning
from ..expect import Expect
from .selection import NEEDS, is_vgpu, judge_each


@dataclass(frozen=True)
class Limits:
    uncorrectable_rows: int = setting(512, as_int)  # more are a fault, and any warn
    retired_pages: int = setting(59, as_int)  # more warn: the GPU's table is nearly full


def _judge(reading: Reading, _expect: Expect, limits: Limits) -> Iterator[Finding]:
    return judge_each(reading, nvidia=lambda gpu, health: [*_damage(health.repairs, limits), _coverage(gpu, health)])


def _damage(repairs: Repairs, limits: Limits) -> Iterator[Finding]:
    flags: list[tuple[bool | None, str, Action]] = [
        (repairs.rows_failed, "row remapping has failed", "replace"),
        (repairs.unrepairable, "has memory that can't be repaired", "replace"),
        (repairs.rows_pending, "a row remap is pending", "reset"),
        (repairs.pages_pending, "a page retirement is pending", "reset"),
        (repairs.banks_pending, "a bank remap is pending", "reset"),
        (repairs.spare_part_pending, "a channel or TPC repair is pending", "reset"),
    ]
    for is_set, message, action in flags:
        yield from fault_if(is_set, message, fault(message, action))
    if rows := repairs.rows_uncorrectable:
        message = f"rows remapped for uncorrectable errors: {rows}"
        yield fault(message, "replace") if rows > limits.uncorrectable_rows else warning(message)
    if repairs.pages_retired > limits.retired_pages:
        yield warning(f"retired pages: {repairs.pages_retired}")


def _coverage(gpu: Gpu, health: NvidiaHealth) -> Finding:
    """Whether finding no damage means that there is none."""
    repairs = health.repairs
    rows = (repairs.rows_pending, repairs.rows_failed, repairs.rows_uncorrectable)
    if None not in rows:
        return passed()
    if rows == (None, None, None):
        if repairs.pages_pending is not None:
            return passed()
        if health.ecc.enabled is False:
            return skipped("the GPUs neither remap rows nor retire pages")
        if gpu.partitioned:
            return skipped("the driver does not report remapped rows in MIG mode")
        if is_vgpu(gpu):
            return skipped("the driver does not report remapped rows to a vGPU guest")
    return unknown("its remapped rows and retired pages can't be read")


CHECK = Check("GpuRowRemap", "No Row Remapping issues detected with GPUs", _judge, Limits(), NEEDS, enforcing=True)
