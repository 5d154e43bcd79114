"""GpuBus: no GPU has fallen off the PCI bus."""

from __future__ import annotations

from typing import Iterator

from ...model.facts.gpu import Gpu
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, accelerator, fault, fault_if, passed, skipped, unknown
from ..expect import Expect
from .selection import NEEDS, POWERED_DOWN, fallen_gpus, gpu_at, physical_gpus, without_gpus


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    gpus, fallen = physical_gpus(reading), fallen_gpus(reading)
    yield from (fault("has fallen off the bus", "reboot", gpu_at(reading, address)) for address in fallen)
    yield from (_is_on_bus(reading, gpu) for gpu in gpus if gpu.address not in fallen)
    if not gpus:
        yield without_gpus(reading)
    if reading.gpu.on_bus is not None and expect.gpu.count:
        # Those that are named above are left to their own findings, which a silence can cover.
        is_short = len({*fallen, *(gpu.address for gpu in gpus)}) < expect.gpu.count
        message = f"{sum(bool(gpu.on_bus) for gpu in gpus)} of {expect.gpu.count} GPUs are on the bus"
        yield from fault_if(is_short, "count", fault(message, "reboot"))


def _is_on_bus(reading: Reading, gpu: Gpu) -> Finding:
    entity, link = accelerator(gpu), reading.gpu_health.links[gpu.address]
    if link.answers is False:
        if link.is_powered_down:
            return skipped(POWERED_DOWN, entity)
        return fault("does not answer on the bus: its configuration reads as all ones", "reboot", entity)
    # In some sandboxes the driver serves GPUs and sysfs shows none of them.
    if gpu.on_bus is False and (reading.gpu.on_bus or not gpu.usable):
        return fault("has left the PCI bus", "reboot", entity)
    if link.answers or (gpu.usable and (gpu.on_bus or gpu.index is not None)):
        return passed(entity)
    if gpu.address in reading.gpu_health.withheld:
        return skipped(reading.gpu_health.set_aside[gpu.address], entity)
    return unknown("its PCI configuration can't be read", entity)


CHECK = Check("GpuBus", "No GPU Bus issues detected with GPUs", _judge, NoLimits(), (*NEEDS, "kernel"), enforcing=True)
