"""GpuBadPages: every bad page of an AMD GPU's memory has been taken out of use."""

from __future__ import annotations

from typing import Iterator

from ...model.facts.gpu import Gpu
from ...model.readings.gpu import AmdHealth
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, fault, passed, skipped, unknown
from ..expect import Expect
from ..logged import judge_log
from .selection import NEEDS, judge_each


def _judge(reading: Reading, _expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    yield from judge_each(reading, amd=_judge_pages)
    yield from judge_log(reading, "GpuBadPages")


def _judge_pages(_gpu: Gpu, health: AmdHealth) -> Iterator[Finding]:
    pages = health.bad_pages
    if pages is None:
        yield skipped("the GPUs keep no list of bad pages")
        return
    if "F" in pages:
        yield fault(f"bad pages that could not be retired: {pages.count('F')}", "replace")
    if "P" in pages:
        yield fault(f"bad pages waiting to be retired: {pages.count('P')}", "reset")
    yield unknown("its list of bad pages can't be read") if None in pages else passed()


CHECK = Check("GpuBadPages", "No GPU bad pages detected", _judge, NoLimits(), (*NEEDS, "kernel"))
