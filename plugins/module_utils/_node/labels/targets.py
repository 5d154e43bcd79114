"""archspec's choice of target, for any node's facts. The library can only judge the machine that it runs on."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from ..model.facts.cpu import CpuFacts

GENERIC = "generic"


class Target(NamedTuple):
    name: str
    vendor: str
    ancestors: Sequence[str]
    features: Sequence[str]
    generation: int
    cpu_part: str


class TargetTable(NamedTuple):
    targets: Sequence[Target]
    arm_vendors: Mapping[str, str]


def best_target(cpu: CpuFacts, table: TargetTable) -> str | None:
    """The newest target whose code this processor can run."""
    if cpu.architecture is None or cpu.flags is None:
        return None
    family = [target for target in table.targets if cpu.architecture in (target.name, *target.ancestors)]
    candidates = [target for target in family if _can_run(cpu, target, table)]
    generic = max((target for target in candidates if target.vendor == GENERIC), key=_rank, default=None)
    if generic is None:
        return cpu.architecture
    if cpu.arm:
        candidates = [target for target in candidates if target.cpu_part == f"{cpu.arm.part:#05x}"] or candidates
    # Building on the best generic target keeps one feature that firmware turned off from costing a whole level.
    return max((target for target in candidates if generic.name in target.ancestors), key=_rank, default=generic).name


def _rank(target: Target) -> tuple[int, int]:
    return len(target.ancestors), len(target.features)


def _can_run(cpu: CpuFacts, target: Target, table: TargetTable) -> bool:
    has_features = set(target.features).issubset(cpu.flags or ())
    if cpu.architecture == "x86_64":
        return has_features and target.vendor in (GENERIC, cpu.vendor)
    if cpu.architecture == "aarch64" and cpu.arm and target.vendor != GENERIC:
        return has_features and target.vendor == table.arm_vendors.get(f"{cpu.arm.implementer:#04x}")
    if cpu.architecture in ("ppc64", "ppc64le"):
        return target.generation <= (cpu.family or 0)
    if cpu.architecture == "riscv64":
        return target.vendor == GENERIC or target.name == cpu.microarchitecture
    return target.name == cpu.architecture
