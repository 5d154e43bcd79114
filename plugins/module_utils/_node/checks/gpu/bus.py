"""GpuBus: no GPU has fallen off the PCI bus."""

from __future__ import annotations

from typing import Iterator

from ...facts.gpu import Gpu
from ...health.verdict import Finding
from ...readings.node import Reading
from ..check import Check, NoLimits, accelerator, fault, passed, unknown
from ..expect import Expect
from .selection import NEEDS, gpu_at, physical_gpus, without_gpus


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    gpus = physical_gpus(reading)
    logged = [event.address for event in reading.kernel.events if event.kind == "gpu-lost"]
    fallen = dict.fromkeys([*reading.gpu_health.lost, *logged])
    for address in fallen:
        yield fault(
            "has fallen off the bus" if address else "a GPU fell off the bus", "reboot", gpu_at(reading, address)
        )
    yield from (_is_on_bus(reading, gpu) for gpu in gpus if gpu.address not in fallen)
    if not gpus:
        yield without_gpus(reading)
    if reading.gpu.on_bus is not None and len(gpus) < (expect.gpu.count or 0):
        yield fault(f"{reading.gpu.on_bus} of {expect.gpu.count} GPUs are on the bus", "reboot")


def _is_on_bus(reading: Reading, gpu: Gpu) -> Finding:
    entity, answers = accelerator(gpu), reading.gpu_health.links[gpu.address].answers
    if answers is False:
        return fault("does not answer on the bus: its configuration reads as all ones", "reboot", entity)
    # In some sandboxes the driver serves GPUs and sysfs shows none of them.
    if gpu.on_bus is False and (reading.gpu.on_bus or not gpu.usable):
        return fault("has left the PCI bus", "reboot", entity)
    if answers or (gpu.usable and (gpu.on_bus or gpu.index is not None)):
        return passed(entity)
    return unknown("its PCI configuration can't be read", entity)


CHECK = Check("GpuBus", "No GPU Bus issues detected with GPUs", _judge, NoLimits(), (*NEEDS, "kernel"), enforcing=True)
