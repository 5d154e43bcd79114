"""GpuCount: the driver serves every GPU on the bus, and there are as many as declared."""

from __future__ import annotations

from typing import Iterator

from ...model.facts.gpu import Gpu
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, about, accelerator, cleared, fault, passed, unknown, warning
from ..expect import Expect
from .selection import NEEDS, awaits_driver, fallen_gpus, gpu_at, no_answer, own_gpus, physical_gpus, without_gpus


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    gpus, lost = own_gpus(reading), reading.gpu_health.lost
    if expect.gpu.count is not None:
        yield from (about("count", each) for each in _against_declared(reading, expect.gpu.count))
    elif not gpus:
        yield without_gpus(reading)
    else:
        withheld = reading.gpu_health.withheld
        yield from (warning(reason, entity=gpu_at(reading, address)) for address, reason in withheld.items())
    yield from (fault("is lost to its driver", "reboot", gpu_at(reading, address)) for address in lost)
    yield from (_is_served(reading, gpu) for gpu in gpus if gpu.address not in lost)
    yield from (cleared(gpu_at(reading, address), "") for address in reading.gpu_health.set_aside)


def _against_declared(reading: Reading, declared: int) -> list[Finding]:
    """GPUs that are kept for guests may be counted in or left out. Those that nobody can use make up no number."""
    if not reading.gpu.devices and reading.gpu.on_bus is None:
        return [without_gpus(reading)]
    present = [gpu for gpu in physical_gpus(reading) if gpu.on_bus is not False or gpu.usable]
    own = sum(gpu.address not in reading.gpu_health.set_aside for gpu in present)
    if len(present) < declared:
        message = f"Node has missing GPU(s): {len(present)} of {declared} found"
        known = {*fallen_gpus(reading), *(gpu.address for gpu in physical_gpus(reading))}
        # Where all that are missing can be named, the fault is theirs, and a silence can cover it.
        missing = sorted(known - {gpu.address for gpu in present}) if len(known) >= declared else []
        return [fault(message, "reboot", gpu_at(reading, address)) for address in missing] or [fault(message, "reboot")]
    reasons = reading.gpu_health.withheld
    withheld = [gpu for gpu in present if gpu.address in reasons]
    if len(present) - len(withheld) < declared:
        if reading.clock.is_booting and all(gpu.driver is None for gpu in withheld):
            return [_is_served(reading, gpu) for gpu in withheld]
        return [fault(reasons[gpu.address], "fix-software", accelerator(gpu)) for gpu in withheld]
    if own > declared:
        return [fault(f"Node has {own} GPUs, and {declared} are expected", "reconfigure")]
    return [passed()]


def _is_served(reading: Reading, gpu: Gpu) -> Finding:
    entity = accelerator(gpu)
    if gpu.usable:
        return passed(entity)
    if gpu.on_bus is False:
        return fault("has left the PCI bus", "reboot", entity)
    if gpu.driver is None and gpu.usable is False and reading.clock.is_booting:  # a driver takes one GPU at a time
        return unknown("has no driver yet, but the node has only just booted", entity)
    if awaits_driver(reading, gpu):
        if gpu.vendor == "nvidia" and reading.gpu_health.is_between_drivers:
            return unknown("has no driver, but GPU Operator may be replacing it", entity)
        return fault("is on the bus, but has no driver", "fix-software", entity)
    if gpu.driver == "nouveau":
        return fault("is bound to nouveau", "fix-software", entity)
    if gpu.usable is False or (gpu.vendor == "nvidia" and reading.gpu_health.smi_trouble == "no-devices"):
        return fault("is on the bus, but its driver does not serve it", "reboot", entity)
    return no_answer(reading, gpu)


CHECK = Check(
    "GpuCount", "Node has the expected number of GPUs", _judge, NoLimits(), (*NEEDS, "kernel"), enforcing=True
)
