"""GpuImex: the IMEX service is ready."""

from __future__ import annotations

from typing import Iterator

from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, about, cleared, fault, passed, skipped, unknown
from ..expect import Expect
from .selection import NEEDS


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    imex = reading.imex
    if imex.is_running is not None:
        # Running ends the fault of being stopped, and stopping that of not being ready.
        yield cleared(aspect="service" if imex.is_running else "")
    if not (expect.gpu.imex or imex.is_running):
        # Many sites start it for each job, or in a pod.
        yield skipped("the node is not declared to run IMEX")
    elif imex.problem and imex.is_outside_unit:  # a pod has a network of its own
        yield skipped(f"IMEX runs outside its service, and can't be asked there: {imex.problem}")
    elif imex.problem:
        yield unknown(imex.problem)
    elif not imex.is_running:
        yield about("service", fault("nvidia-imex.service is not active", "fix-software"))
    elif imex.state != "READY":
        yield fault(f"IMEX is {imex.state}, not READY", "fix-software")
    else:
        yield passed()


CHECK = Check("GpuImex", "NVIDIA IMEX is ready", _judge, NoLimits(), (*NEEDS, "imex"), waits_for_links=True)
