"""Node Feature Discovery's own labels for the processor, memory, PCI devices and RDMA."""

from __future__ import annotations

from ..model.facts.cpu import CpuFacts
from ..model.facts.node import NodeFacts
from .options import LabelOptions
from .syntax import Proposals, under

PREFIX = "feature.node.kubernetes.io/"

_PCI_CLASSES = ("03", "0b40", "12")
_VENDORS = {
    "GenuineIntel": "Intel",
    "AuthenticAMD": "AMD",
    "HygonGenuine": "Hygon",
    "CentaurHauls": "VIA",
    "IBM/S390": "IBM_S390",
    "APM": "AMCC",
    **{
        name: name
        for name in ("ARM", "Broadcom", "Cavium", "Fujitsu", "NVIDIA", "Qualcomm", "Marvell", "Intel", "Ampere")
    },
}

# NFD's names for the kernel's CPU flags. Flags that it hides by default are not listed.
# These are the kernel's name in upper case, without underscores.
_ALIKE = """
    adx amx_bf16 amx_complex amx_fp16 amx_int8 amx_tile avx avx2 avx512_4fmaps avx512_4vnniw avx512_bf16 avx512_bitalg
    avx512_fp16 avx512_vbmi2 avx512_vnni avx512_vp2intersect avx512_vpopcntdq avx512bw avx512cd avx512dq avx512er
    avx512f avx512ifma avx512pf avx512vbmi avx512vl avx_ifma avx_vnni cldemote clzero cppc enqcmd fma4 fsrm gfni hle
    hypervisor ibpb ibs invlpgb movbe movdir64b movdiri mpx pconfig rdpru rtm serialize sev sme sse4a stibp svm syscall
    tbm tme tsxldtrk vaes vmx vpclmulqdq waitpkg wbnoinvd xgetbv1 xop xsavec xsaveopt xsaves
"""
_X86 = {
    **{flag: (flag.replace("_", "").upper(),) for flag in _ALIKE.split()},
    **{flag: (flag.upper(),) for flag in ("flush_l1d", "md_clear", "sev_es", "sev_snp")},
    "3dnow": ("AMD3DNOW",),
    "3dnowext": ("AMD3DNOWEXT",),
    "aes": ("AESNI",),
    "arch_capabilities": ("IA32_ARCH_CAP",),
    "cpb": ("CPBOOST",),
    "cx8": ("CMPXCHG8",),
    "fma": ("FMA3",),
    "fpu": ("X87",),
    "fxsr": ("FXSR", "FXSROPT"),
    "ibt": ("CETIBT",),
    "lahf_lm": ("LAHF",),
    "npt": ("SVMNP",),
    "nrip_save": ("NRIPS",),
    "sep": ("SYSEE",),
    "sha_ni": ("SHA",),
    "ssbd": ("SPEC_CTRL_SSBD",),
    "topoext": ("TOPEXT",),
    "user_shstk": ("CETSS",),
    "xsave": ("OSXSAVE", "XSAVE"),
}


def propose(facts: NodeFacts, _options: LabelOptions) -> Proposals:
    proposals = _processor(facts.cpu) if facts.cpu else {}
    for group in facts.topology.pci if facts.topology else ():
        if group.pci_class.startswith(_PCI_CLASSES):
            name = f"pci-{group.pci_class}_{group.vendor_id}"
            proposals.update({f"{name}.present": True, f"{name}.sriov.capable": group.sriov_capable or None})
    if facts.rdma:
        proposals.update({"rdma.capable": facts.rdma.capable or None, "rdma.available": facts.rdma.available or None})
    return under(PREFIX, proposals)


def _processor(cpu: CpuFacts) -> Proposals:
    family, model = cpu.family, cpu.model
    if cpu.arm:
        family, model = cpu.arm.variant * 16 + 15, cpu.arm.part * 16 + cpu.arm.revision
    elif cpu.architecture != "x86_64":
        family = model = None
    return {
        "cpu-model.vendor_id": cpu.vendor and _VENDORS.get(cpu.vendor, "VendorUnknown"),
        "cpu-model.family": family,
        "cpu-model.id": model,
        "cpu-model.hypervisor": cpu.hypervisor,
        **{f"cpu-cpuid.{feature}": True for feature in _cpuid_features(cpu)},
        "cpu-hardware_multithreading": None if cpu.threads_per_core is None else cpu.threads_per_core > 1,
        "memory-numa": len(cpu.numa_nodes) > 1 or None,
    }


def _cpuid_features(cpu: CpuFacts) -> list[str]:
    if cpu.architecture == "x86_64":
        levels = [level for level in (f"x86_64_v{number}" for number in range(1, 5)) if level <= (cpu.isa_level or "")]
        return sorted([*(name for flag in cpu.flags or () for name in _X86.get(flag, ())), *map(str.upper, levels)])
    if cpu.architecture in ("aarch64", "ppc64", "ppc64le"):
        return [flag.upper() for flag in cpu.flags or ()]
    return []
