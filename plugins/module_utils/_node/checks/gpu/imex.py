"""GpuImex: the IMEX service is ready."""

from __future__ import annotations

from typing import Iterator

from ...health.verdict import Finding
from ...readings.node import Reading
from ..check import Check, NoLimits, fault, passed, skipped, unknown
from ..expect import Expect


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    imex = reading.imex
    if not (expect.gpu.imex or imex.is_running):
        # Many sites start it for each job, or in a pod.
        yield skipped("the node is not declared to run IMEX")
    elif imex.problem:
        yield unknown(imex.problem)
    elif not imex.is_running:
        yield fault("nvidia-imex.service is not active", "fix-software")
    elif imex.state != "READY":
        yield fault(f"IMEX is {imex.state}, not READY", "fix-software")
    else:
        yield passed()


CHECK = Check("GpuImex", "NVIDIA IMEX is ready", _judge, NoLimits(), ("gpu", "imex"), waits_for_links=True)
