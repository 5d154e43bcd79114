"""The names of Gres types. Where Slurm detects the devices, it takes one only for a type that is part of its name."""

from __future__ import annotations

import re

from .....module_utils._node.model.facts.gpu import Gpu, Partition

_SLICES = re.compile(r"([0-9]+)g\.")


def slurm_word(text: str | None) -> str:
    """A type of our own choosing, or a feature. A job's --constraint gives other signs a meaning."""
    return re.sub(r"[^a-z0-9._-]+", "_", (text or "").lower()).strip("_")


def detected_type(product: str | None) -> str:
    """Slurm lowers the case and replaces each space. We also replace what would break a line or a job's request."""
    return re.sub(r"[^a-z0-9._+/-]", "_", (product or "").strip().lower())


def mig_type(gpu: Gpu, partition: Partition, by_size: bool) -> str:
    """An old Slurm does not ask for the profile. It makes one ``by_size``, so ``3g.40gb`` is ``3g.39gb`` there."""
    profile = partition.profile or ""
    if by_size and (slices := _SLICES.search(profile)):
        gigabytes = f"{(partition.memory_mib + 512) // 1024}gb" if partition.memory_mib else ""
        profile = slices[0] + gigabytes
    return detected_type(f"{gpu.product or ''} {profile}")
