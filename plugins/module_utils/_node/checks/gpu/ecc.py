"""GpuEcc: no GPU has had an uncorrectable memory error since its last reset."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator

from ...base.settings import setting
from ...base.values import as_int
from ...model.facts.gpu import Gpu
from ...model.readings.gpu import AmdHealth, Ecc
from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, about, cleared, fault, fault_if, passed, skipped, unknown, warning
from ..expect import Expect
from ..logged import judge_log
from .selection import NEEDS, judge_each


@dataclass(frozen=True)
class Limits:
    """The most uncorrectable errors that only warn."""

    uncorrectable: int = setting(0, as_int)
    amd_uncorrectable: int = setting(5, as_int)


def _judge(reading: Reading, _expect: Expect, limits: Limits) -> Iterator[Finding]:
    yield from judge_each(
        reading,
        nvidia=lambda gpu, health: _judge_nvidia(gpu, health.ecc, limits),
        amd=lambda _gpu, health: _judge_amd(health, limits),
    )
    yield from judge_log(reading, "GpuEcc")


def _judge_nvidia(gpu: Gpu, ecc: Ecc, limits: Limits) -> Iterator[Finding]:
    worn_out = fault("SRAM errors have passed NVIDIA's threshold for replacement", "replace")
    yield from fault_if(ecc.sram_worn_out, "wear", worn_out)
    if ecc.is_wear_garbled:
        yield about("wear", unknown("whether its SRAM is worn out can't be read"))
    if ecc.enabled is False and not any(ecc.volatile):
        yield skipped("ECC is off or not supported")
        return
    if ecc.is_kept_back and not any(ecc.volatile) and None not in ecc.volatile:
        yield skipped("the driver does not report the ECC errors of a GPU that is shared")
        if gpu.partitioned:  # its MIG devices count no error, so a reset must end a fault that one had
            yield cleared(aspect="")
    elif ecc.volatile:
        yield from _judge_counts(ecc.volatile, limits.uncorrectable)
    else:
        yield unknown("its ECC counters can't be read")
    if None in ecc.aggregate:
        yield about("lifetime", unknown("its ECC counters can't be read"))
    if any(ecc.aggregate):
        yield warning(f"{_errors(ecc.aggregate)} in its lifetime")


def _judge_amd(health: AmdHealth, limits: Limits) -> Iterator[Finding]:
    if not health.uncorrectable:
        yield skipped("ECC is off or not supported")
        return
    yield from _judge_counts(health.uncorrectable, limits.amd_uncorrectable)
    if health.deferred:
        yield warning(f"deferred ECC errors: {health.deferred}")


def _judge_counts(counts: tuple[int | None, ...], most: int) -> Iterator[Finding]:
    total = sum(filter(None, counts))
    if total > most:
        yield fault(_errors(counts), "reset")
    elif total:
        yield warning(_errors(counts))
    yield unknown("its ECC counters can't be read") if None in counts else passed()


def _errors(counts: tuple[int | None, ...]) -> str:
    total = sum(filter(None, counts))
    return f"{total} uncorrectable ECC error{'' if total == 1 else 's'}"


CHECK = Check("GpuEcc", "No ECC issues detected with GPUs", _judge, Limits(), (*NEEDS, "kernel"), enforcing=True)
