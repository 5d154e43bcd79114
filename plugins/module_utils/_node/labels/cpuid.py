"""Node Feature Discovery's names for the kernel's CPU flags. Flags that it hides by default are not listed."""

from __future__ import annotations

from ..model.facts.cpu import CpuFacts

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


def cpuid_features(cpu: CpuFacts) -> list[str]:
    if cpu.architecture == "x86_64":
        levels = [level for level in (f"x86_64_v{number}" for number in range(1, 5)) if level <= (cpu.isa_level or "")]
        return sorted([*(name for flag in cpu.flags or () for name in _X86.get(flag, ())), *map(str.upper, levels)])
    if cpu.architecture in ("aarch64", "ppc64", "ppc64le"):
        return [flag.upper() for flag in cpu.flags or ()]
    return []
