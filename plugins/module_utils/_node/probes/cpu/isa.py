"""The instruction level that software may use. Firmware and hypervisors can hold it below the chip's own."""

from __future__ import annotations

from typing import Iterable

# Each level adds to the one before it. x86 follows the psABI; Arm lists the mandatory features that Linux reports.
X86_LEVELS = {
    "x86_64_v1": "cmov cx8 fpu fxsr lm mmx sse sse2",
    "x86_64_v2": "cx16 lahf_lm pni popcnt sse4_1 sse4_2 ssse3",
    "x86_64_v3": "abm avx avx2 bmi1 bmi2 f16c fma movbe xsave",
    "x86_64_v4": "avx512bw avx512cd avx512dq avx512f avx512vl",
}
ARM_LEVELS = {
    "armv8.0-a": "asimd fp",
    "armv8.1-a": "asimdrdm atomics crc32",
    "armv8.2-a": "dcpop",
    "armv8.3-a": "fcma jscvt lrcpc paca",
    "armv8.4-a": "asimddp dit flagm ilrcpc uscat",
    "armv8.5-a": "dcpodp flagm2 frint sb",
    "armv9.0-a": "sve2",
}


def highest_level(levels: dict[str, str], flags: Iterable[str]) -> str | None:
    reached, present = None, set(flags)
    for level, needed in levels.items():
        if not present.issuperset(needed.split()):
            break
        reached = level
    return reached
