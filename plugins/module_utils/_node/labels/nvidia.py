"""The labels of NVIDIA's GPU Feature Discovery, less its timestamp and what only its own settings decide."""

from __future__ import annotations

import re
from typing import Sequence

from ..base.ordering import grouped, most_common
from ..model.facts.device import Driver
from ..model.facts.gpu import Gpu, Partition
from ..model.facts.node import NodeFacts
from .options import LabelOptions
from .syntax import EMPTY, Proposals, under, version_parts

PREFIX = "nvidia.com/"

_MODES = {"0300": "graphics", "0302": "compute"}
# The first compute capability of each family. Capability 11 is Blackwell too.
_FAMILIES = (
    ((13, 0), "rubin"),
    ((10, 0), "blackwell"),
    ((9, 0), "hopper"),
    ((8, 9), "ada-lovelace"),
    ((8, 0), "ampere"),
    ((7, 5), "turing"),
    ((7, 0), "volta"),
    ((6, 0), "pascal"),
    ((5, 0), "maxwell"),
    ((3, 0), "kepler"),
    ((2, 0), "fermi"),
    ((1, 0), "tesla"),
)


def propose(facts: NodeFacts, options: LabelOptions) -> Proposals:
    present = [gpu for gpu in facts.gpu.devices if gpu.vendor == "nvidia" and gpu.parent is None] if facts.gpu else []
    selector: Proposals = {f"{PREFIX}gpu": True} if present and options.gpu_selectors else {}
    gpus = [gpu for gpu in present if gpu.index is not None or gpu.usable is not False]
    if facts.gpu is None or not gpus:
        return selector
    classes = {gpu.pci_class for gpu in gpus}
    proposals: Proposals = {
        **_whole_gpus(gpus),
        "gpu.machine": (facts.cpu.machine.product or "unknown") if facts.cpu else None,
        "gpu.mode": None if None in classes else _MODES.get(str(classes.pop()) if len(classes) == 1 else "", "unknown"),
        "gpu.clique": facts.gpu.clique,
        **_versions(facts.gpu.drivers.get("nvidia", Driver())),
        "mig.capable": _any_known([gpu.mig_capable for gpu in gpus]),
        "mps.capable": False,
        "vgpu.present": _any_known([None if gpu.index is None else gpu.virtualization == "VGPU" for gpu in gpus]),
    }
    if options.mig_strategy != "none":
        proposals["mig.strategy"] = options.mig_strategy
        proposals.update(_single_strategy(gpus) if options.mig_strategy == "single" else _mixed_strategy(gpus))
    return {**selector, **under(PREFIX, proposals)}


def _any_known(answers: list[bool | None]) -> bool | None:
    return True if True in answers else None if None in answers else False


def _resource(product: str | None, count: int | None, memory_mib: int | None, replicas: int | None) -> Proposals:
    return {"product": product, "count": count, "memory": memory_mib, "replicas": replicas, "sharing-strategy": "none"}


def _least(values: list[int | None]) -> int | None:
    return min((value for value in values if value is not None), default=None)


def _whole_gpus(gpus: Sequence[Gpu]) -> Proposals:
    """A mixed node is described by its most numerous product. A GPU with no name goes by its device id."""
    product = most_common(gpu.product for gpu in gpus)
    device_id = most_common(gpu.device_id for gpu in gpus if gpu.product == product)
    alike = [gpu for gpu in gpus if (gpu.product == product if gpu.product else gpu.device_id == device_id)]
    capability = most_common(gpu.compute_capability for gpu in alike)
    architecture = most_common(gpu.architecture for gpu in alike)
    any_whole = _any_known([None if gpu.partitioned is None else not gpu.partitioned for gpu in alike])
    replicas = None if any_whole is None else int(any_whole)
    return {
        **under("gpu.", _resource(product, len(alike), _least([gpu.memory_mib for gpu in alike]), replicas)),
        "gpu.family": architecture.lower() if architecture else _family(capability),
        **version_parts("gpu.compute.", capability, ("major", "minor")),
    }


def _family(capability: str | None) -> str | None:
    numbers = tuple(map(int, re.findall(r"[0-9]{1,9}", capability or "")))
    return next((family for first, family in _FAMILIES if numbers >= first), None)


def _versions(driver: Driver) -> Proposals:
    lacks_revision = driver.version and driver.version.count(".") < 2
    return {
        "cuda.driver-version.full": driver.version,
        **version_parts("cuda.driver-version.", driver.version, ("major", "minor", "revision")),
        **version_parts("cuda.driver.", driver.version, ("major", "minor", "rev")),
        **dict.fromkeys(("cuda.driver-version.revision", "cuda.driver.rev") if lacks_revision else (), EMPTY),
        "cuda.runtime-version.full": driver.cuda_version,
        **version_parts("cuda.runtime-version.", driver.cuda_version, ("major", "minor")),
        **version_parts("cuda.runtime.", driver.cuda_version, ("major", "minor")),
    }


def _slices_by_profile(gpus: Sequence[Gpu]) -> dict[str | None, list[tuple[Gpu, Partition]]]:
    slices = ((gpu, partition) for gpu in gpus for partition in gpu.partitions or ())
    return grouped(slices, lambda each: each[1].profile and each[1].profile.replace("+", "."))


def _mig_resource(profile: str | None, slices: list[tuple[Gpu, Partition]]) -> Proposals:
    product = most_common(gpu.product for gpu, _partition in slices)
    smallest = min((each for _gpu, each in slices), key=lambda each: (each.memory_mib or 0, each.compute_units or 0))
    shape = re.match(r"(?:([0-9]+)c\.)?([0-9]+)g\.", profile or "")
    return {
        **_resource(f"{product} MIG {profile}" if product and profile else None, len(slices), smallest.memory_mib, 1),
        "multiprocessors": smallest.compute_units,
        "slices.gi": shape.group(2) if shape else None,
        "slices.ci": shape.group(1) or shape.group(2) if shape else None,
        **{f"engines.{engine}": count for engine, count in smallest.engines.items()},
    }


def _single_strategy(gpus: Sequence[Gpu]) -> Proposals:
    if any(gpu.partitions is None for gpu in gpus):  # whole GPUs or slices: either answer could be wrong
        return under("gpu.", _resource(None, None, None, None))
    if not any(gpu.partitioned for gpu in gpus):
        return {}
    slices = _slices_by_profile(gpus)
    if len(slices) == 1 and all(gpu.partitions for gpu in gpus):
        return under("gpu.", _mig_resource(*slices.popitem()))
    product = most_common(gpu.product for gpu in gpus if gpu.partitioned)
    return under("gpu.", {**_resource(product and f"{product} MIG INVALID", 0, 0, 0), "sharing-strategy": EMPTY})


def _mixed_strategy(gpus: Sequence[Gpu]) -> Proposals:
    slices = _slices_by_profile(gpus)
    proposals: Proposals = {}
    for profile in sorted(filter(None, slices)):
        proposals.update(under(f"mig-{profile}.", _mig_resource(profile, slices[profile])))
    return proposals
