"""Which processor this is, from ``/proc/cpuinfo`` in each architecture's dialect."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from typing import Dict

from ...base.parsing import attempt, hexadecimal, integer, integer_in, line, matching, pairs
from ...machine.host import Host
from ...model.facts.cpu import ArmId, CoreType, CpuFacts
from .isa import ARM_LEVELS, X86_LEVELS, highest_level
from .names import ARM_CORES, ARM_VENDORS, RISCV_CORES, RISCV_VENDORS, x86_microarchitecture

Processor = Dict[str, str]

CPUINFO = "proc/cpuinfo"
_machine_type = matching(r"([a-z0-9_]+)\Z")


def read_cpuinfo(host: Host) -> list[Processor]:
    return host.value(CPUINFO, _processors) or []


def _processors(text: str) -> list[Processor]:
    blocks = [pairs(block, ":") for block in re.split(r"\n[ \t\r]*\n", text)]
    # POWER and others add a block about the machine, which has none of these.
    processors = [block for block in blocks if block.keys() & {"processor", "vendor_id", "CPU part", "isa"}]
    if not processors:
        raise ValueError(text)
    return processors


def read_identity(host: Host, processors: list[Processor]) -> CpuFacts:
    first = {key: value for key, value in (processors[0] if processors else {}).items() if attempt(line, value)}
    architecture = host.value("proc/sys/kernel/arch", _machine_type, optional=True) or _guess_architecture(host, first)
    if architecture is None or not first:
        return CpuFacts(architecture=architecture)
    if re.match(r"x86|i[3-6]86", architecture):
        facts = _x86(first)
    elif architecture.startswith(("aarch64", "arm")):
        facts = _arm(first, processors)
    elif architecture.startswith("ppc"):
        facts = _power(first)
    elif architecture.startswith("riscv"):
        facts = _riscv(first)
    else:
        facts = CpuFacts(vendor=first.get("vendor_id"), model_name=first.get("model name"))
    return replace(facts, architecture=architecture)


def _guess_architecture(host: Host, cpu: Processor) -> str | None:
    """Kernels before 6.1 have no ``kernel/arch``."""
    if cpu.get("vendor_id", "").startswith("IBM/S390"):
        return "s390x"
    if "vendor_id" in cpu or "cpu family" in cpu:
        return "x86_64"
    if "CPU implementer" in cpu:
        return "armv7l" if cpu.get("CPU architecture") == "7" else "aarch64"
    if "isa" in cpu:
        return "riscv32" if cpu["isa"].startswith("rv32") else "riscv64"
    if cpu.get("cpu", "").upper().startswith("POWER"):
        # cpuinfo does not give the byte order. The release often does, and since POWER8 little-endian is the rule.
        release = re.search(r"ppc64(le)?", host.line("proc/sys/kernel/osrelease", quiet=True) or "")
        return release.group() if release else "ppc64le" if (_power(cpu).family or 0) >= 8 else "ppc64"
    return None


def _words(text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(sorted(set(text.split())))


def _x86(cpu: Processor) -> CpuFacts:
    vendor, flags = cpu.get("vendor_id"), _words(cpu.get("flags"))
    family, model, stepping = (attempt(integer, cpu.get(key)) for key in ("cpu family", "model", "stepping"))
    return CpuFacts(
        vendor=vendor,
        family=family,
        model=model,
        stepping=None if stepping is None else str(stepping),
        model_name=" ".join(cpu.get("model name", "").split()) or None,
        microarchitecture=x86_microarchitecture(vendor, family, model, stepping),
        isa_level=highest_level(X86_LEVELS, flags or ()),
        flags=flags,
    )


def _arm_id(cpu: Processor) -> ArmId | None:
    try:
        implementer, part = hexadecimal(cpu["CPU implementer"]), hexadecimal(cpu["CPU part"])
        return ArmId(implementer, part, hexadecimal(cpu.get("CPU variant", "0")), integer(cpu.get("CPU revision", "0")))
    except (KeyError, ValueError):
        return None


def _arm(cpu: Processor, processors: list[Processor]) -> CpuFacts:
    flags, chip = _words(cpu.get("Features")), _arm_id(cpu)
    family = attempt(integer, cpu.get("CPU architecture"))
    facts = CpuFacts(family=family, isa_level=highest_level(ARM_LEVELS, flags or ()), flags=flags)
    if chip is None:
        return facts
    core = ARM_CORES.get((chip.implementer, chip.part))
    kinds = Counter(
        ARM_CORES.get((each.implementer, each.part), f"part-{each.part:#05x}")
        for each in map(_arm_id, processors)
        if each
    )
    return replace(
        facts,
        vendor=ARM_VENDORS.get(chip.implementer, f"{chip.implementer:#04x}"),
        model=chip.part,
        stepping=f"r{chip.variant}p{chip.revision}",
        model_name=core or cpu.get("model name"),
        microarchitecture=core.lower().replace("-", "_") if core else None,
        arm=chip,
        core_types=tuple(CoreType(*kind) for kind in sorted(kinds.items())) if len(kinds) > 1 else (),
    )


def _power(cpu: Processor) -> CpuFacts:
    name = cpu.get("cpu", "")
    generation = attempt(integer_in(r"(?i)POWER([0-9]+)"), name)
    return CpuFacts(
        vendor="IBM" if generation else None,
        family=generation,
        model=attempt(hexadecimal, attempt(matching(r".*\(pvr ([0-9a-f]{4}) "), cpu.get("revision"))),
        stepping=attempt(matching(r"([0-9.]+)"), cpu.get("revision")),
        model_name=re.split(r"[ ,]", name)[0] or None,
        microarchitecture=f"power{generation}" if generation else None,
        isa_level=f"power{generation}" if generation else None,
        flags=("altivec",) if "altivec supported" in name else (),
    )


def _riscv(cpu: Processor) -> CpuFacts:
    base, *extensions = cpu.get("isa", "").split("_")
    name = cpu.get("model name") or cpu.get("uarch")
    vendor_id = attempt(hexadecimal, cpu.get("mvendorid"))
    maker, comma, _core = cpu.get("uarch", "").partition(",")
    return CpuFacts(
        vendor=RISCV_VENDORS.get(vendor_id or 0) or (maker if comma else None),
        stepping=cpu.get("mimpid"),
        model_name=name,
        microarchitecture=RISCV_CORES.get(cpu.get("uarch", "")) or RISCV_CORES.get(name or ""),
        isa_level=base or None,
        flags=tuple(sorted({*base[len("rv64") :], *extensions})) if base else None,
    )
