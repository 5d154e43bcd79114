"""NodeHasPcieErrors: what the kernel's Advanced Error Reporting logged in this boot."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator

from ...base.ordering import grouped
from ...base.settings import setting
from ...base.values import as_bool, as_int
from ...model.readings.kernel import occurrences
from ...model.readings.node import Reading
from ...model.verdict import Entity, Finding
from ..check import Check, fault, passed, unknown, warning
from ..expect import Expect


@dataclass(frozen=True)
class Limits:
    corrected_per_hour: int = setting(10, as_int)  # on one device; more are a warning
    fail_non_fatal: bool = setting(False, as_bool)


def judge(reading: Reading, expect: Expect, limits: Limits) -> Iterator[Finding]:
    yield unknown(reading.kernel.problem) if reading.kernel.problem else passed()
    errors = (
        event for event in reading.kernel.events if event.kind in ("pcie-fatal", "pcie-non-fatal", "pcie-corrected")
    )
    for (address, severity), events in grouped(errors, lambda event: (event.address, event.kind[5:])).items():
        device = Entity("pci", address)
        if severity == "fatal":
            yield fault("fatal PCIe error", "reboot", device, "PcieFatal")
        elif severity == "non-fatal":
            report = fault if limits.fail_non_fatal else warning
            yield report("uncorrected, non-fatal PCIe error", "inspect", device, "PcieNonFatal")
        elif (count := occurrences(event for event in events if event.age < 3600)) > limits.corrected_per_hour:
            yield warning(f"{count} corrected PCIe errors in the last hour", "watch", device, "PcieCorrectable")


CHECK = Check("NodeHasPcieErrors", "No PCIe errors detected", judge, Limits(), needs=("kernel",))
