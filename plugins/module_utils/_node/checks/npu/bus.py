"""NpuBus: no NPU has fallen off the PCI bus."""

from __future__ import annotations

from typing import Iterator

from ...model.facts.npu import Npu
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, accelerator, fault, fault_if, passed, unknown
from ..expect import Expect
from .count import physical_npus, without_npus


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    npus = physical_npus(reading)
    for npu in npus:
        found = _is_on_bus(reading, npu)
        if npu.is_of_unknown_make and found.status == "unknown":
            found = found._replace(status="skipped")
        elif npu.is_of_unknown_make and found.status == "fault" and not expect.npu.count:
            found = found._replace(status="warn", action="inspect")  # an FPGA reads so while it is programmed
        yield found
    if not npus:
        yield without_npus(reading, expect)
    if reading.npu.on_bus is not None and expect.npu.count:
        message = f"{reading.npu.on_bus} of {expect.npu.count} NPUs are on the bus"
        yield from fault_if(len(npus) < expect.npu.count, "count", fault(message, "reboot"))


def _is_on_bus(reading: Reading, npu: Npu) -> Finding:
    entity, responds = accelerator(npu), reading.npu_health.responds[npu.address]
    if responds is False:
        return fault("does not answer on the bus: its configuration reads as all ones", "reboot", entity)
    if npu.on_bus is False:
        return fault("has left the PCI bus", "reboot", entity)
    if responds or (npu.on_bus and npu.usable):
        return passed(entity)
    return unknown("its PCI configuration can't be read", entity)


CHECK = Check("NpuBus", "All NPUs answer on the PCI bus", _judge, NoLimits(), needs=("npu", "npu_health"))
