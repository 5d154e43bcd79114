"""NpuCount: a driver serves every NPU on the bus, and there are as many as declared. Each die counts."""

from __future__ import annotations

from typing import Iterator

from ...model.facts.npu import Npu
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, accelerator, fault, fault_if, passed, skipped, unknown, warning
from ..expect import Expect


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    npus, declared = physical_npus(reading), expect.npu.count
    if not npus:
        yield without_npus(reading, expect)
    if declared is not None and (npus or reading.npu.on_bus is not None):
        wrong = fault(f"found {len(npus)} NPUs, not {declared}", "reboot" if len(npus) < declared else "reconfigure")
        yield from fault_if(len(npus) != declared, "count", wrong)
    yield from (_is_served(reading, npu) for npu in npus)


def physical_npus(reading: Reading) -> list[Npu]:
    return [npu for npu in reading.npu.devices if npu.parent is None]


def without_npus(reading: Reading, expect: Expect) -> Finding:
    if expect.npu.count and reading.npu.on_bus is None:
        return unknown("the PCI bus can't be read")
    return skipped("no NPU was found")


def _is_served(reading: Reading, npu: Npu) -> Finding:
    """A vendor's tool lists neither a device that is a guest's, nor one that is split into virtual functions."""
    entity = accelerator(npu)
    if npu.usable or npu.address in reading.npu_health.for_guests or (npu.driver and npu.enabled_vfs):
        return passed(entity)
    if npu.is_of_unknown_make:
        alike = (
            each for each in physical_npus(reading) if (each.vendor, each.device_id) == (npu.vendor, npu.device_id)
        )
        is_odd = any(each.usable for each in alike)
        return warning("has no driver, unlike the others of its kind", "inspect", entity) if is_odd else passed(entity)
    if npu.driver:
        return fault("is on the bus, but its driver does not serve it", "reboot", entity)
    if reading.clock.is_booting:
        return unknown("has no driver yet, but the node has only just booted", entity)
    return fault("is on the bus, but has no driver", "fix-software", entity)


CHECK = Check("NpuCount", "Node has the expected number of NPUs", _judge, NoLimits(), needs=("npu", "npu_health"))
