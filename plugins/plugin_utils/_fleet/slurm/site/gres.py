"""A node's accelerators as Slurm's generic resources."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .....module_utils._node.base.ordering import most_common
from .....module_utils._node.model.facts.device import Accelerator
from .....module_utils._node.model.facts.gpu import Gpu
from .....module_utils._node.model.facts.node import NodeFacts
from .....module_utils._node.model.facts.npu import Npu
from ...inputs.hostlist import expand, fold, in_order
from .gres_types import detected_type, mig_type, slurm_word
from .sockets import Sockets

AUTODETECT = "AutoDetect=nvml"


class Gres(NamedTuple):
    counts: str  # for Gres= in the node line
    lines: tuple[str, ...]  # for gres.conf, without NodeName=
    devices: int  # physical ones, however they are partitioned


class _Unit(NamedTuple):
    """What a job can be given."""

    name: str
    type: str
    file: str | None
    cores: str | None = None
    usable: bool = True


def accelerators(facts: NodeFacts) -> list[Accelerator]:
    """Of a card of unknown make we can't say what a job would be given."""
    npus = facts.npu.devices if facts.npu else ()
    found = [*(facts.gpu.devices if facts.gpu else ()), *(npu for npu in npus if not npu.is_of_unknown_make)]
    return [device for device in found if device.parent is None]


def can_have_type(facts: NodeFacts, gpu_type: str) -> bool:
    """With MIG, Slurm's detection has to match it."""
    gpus = [device for device in accelerators(facts) if isinstance(device, Gpu)]
    whole = (gpu.product for gpu in gpus if gpu.product and not _has_mig(gpu))
    return not any(map(_has_mig, gpus)) or all(gpu_type.lower() in detected_type(product) for product in whole)


def _has_mig(gpu: Gpu) -> bool:
    return gpu.vendor == "nvidia" and bool(gpu.partitioned)


def describe_gres(
    facts: NodeFacts, sockets: Sockets | None, gpu_type: str | None, expected_gpus: int, names_mig_by_size: bool
) -> Gres:
    """A GPU that is sick or missing is counted and has no file, so Slurm drains the node rather than forget it."""
    devices = accelerators(facts)
    gpus = [device for device in devices if isinstance(device, Gpu)]
    usual = most_common(gpu.product for gpu in gpus)
    has_mig = any(map(_has_mig, gpus))
    spell = detected_type if has_mig else slurm_word
    units: list[_Unit] = []
    for device in devices:
        cores = sockets.cores_near(_local_cpus(device, facts)) if sockets else None
        if isinstance(device, Gpu) and _has_mig(device):
            units += [_Unit("gpu", mig_type(device, each, names_mig_by_size), None) for each in device.partitions or ()]
        elif isinstance(device, Gpu):
            units += _gpu_units(device, gpu_type or spell(device.product or usual), cores)
        elif isinstance(device, Npu):
            kind = slurm_word(device.product)
            units += [_Unit("npu", kind, file, cores, bool(device.usable)) for file in _npu_files(device)]
    missing = max(0, expected_gpus - len(gpus))
    units += [_Unit("gpu", gpu_type or spell(usual), None)] * missing
    counts = Counter((unit.name, unit.type) for unit in units)
    # A MIG device's files are numbered anew whenever it is made, so only Slurm's own detection can follow them.
    lines = [AUTODETECT, *_lines([unit for unit in units if unit.name != "gpu"])] if has_mig else _lines(units)
    listed = (":".join(filter(None, (*kind, str(count)))) for kind, count in sorted(counts.items()))
    return Gres(",".join(listed), tuple(lines), len(devices) + missing)


def counted_display_cards(facts: NodeFacts, lines: Sequence[str], devices: int) -> int:
    """How many of the devices that an earlier release wrote are display cards, and so no loss.

    The number alone could be that of a node which has since lost a GPU, so the files must be today's too.
    """
    gpus = facts.gpu
    if gpus is None or not gpus.display_cards or devices != len(accelerators(facts)) + len(gpus.display_cards):
        return 0
    with_files = (gpu for gpu in (*gpus.devices, *gpus.display_cards) if not _has_mig(gpu))
    units = [unit for gpu in with_files for unit in _gpu_units(gpu, "", None)]
    written = [name for line in lines for files in re.findall(r"Name=gpu .*File=(\S+)", line) for name in _each(files)]
    is_same = written and set(written) == {unit.file for unit in units if unit.file}
    return len(gpus.display_cards) if is_same else 0


def _each(files: str) -> list[str]:
    stem, bracket, numbers = files.partition("[")
    return [stem + name[1:] for name in expand(f"n[{numbers}")] if bracket else [files]


def _local_cpus(device: Accelerator, facts: NodeFacts) -> str | None:
    placed = (
        each.local_cpus for each in (facts.topology.devices if facts.topology else ()) if each.address == device.address
    )
    of_node = (node.cpus for node in (facts.cpu.numa_nodes if facts.cpu else ()) if node.id == device.numa_node)
    return next(placed, None) or next(of_node, None)


def _gpu_units(gpu: Gpu, kind: str, cores: str | None) -> list[_Unit]:
    prefix = "/dev/nvidia" if gpu.vendor == "nvidia" else "/dev/dri/renderD"
    minors = [each.minor for each in gpu.partitions or ()] or [gpu.minor]
    return [_Unit("gpu", kind, None if minor is None else f"{prefix}{minor}", cores) for minor in minors]


def _npu_files(npu: Npu) -> Sequence[str | None]:
    """The kernel writes a slash in a device's name as an exclamation mark."""
    files = [f"/dev/{name.replace('!', '/')}" for name in npu.names if re.fullmatch(r"[\w!-]+", name, re.ASCII)]
    return files or [None]


def _lines(units: Sequence[_Unit]) -> Iterator[str]:
    """Slurm numbers a node's devices in the order of these lines, so they follow the files' order.

    There are no vendor flags, because a controller dies of a file whose GPUs differ in them.
    """
    by_file = {unit.file: unit for unit in units if unit.file}
    runs: list[tuple[_Unit, list[str]]] = []
    for file in in_order(by_file):
        kind = by_file[file]._replace(file=file.rstrip("0123456789"))
        if not runs or runs[-1][0] != kind:
            runs.append((kind, []))
        runs[-1][1].append(file)
    for kind, files in runs:
        stem = kind.file or ""
        numbers = fold([f"n{file[len(stem) :]}" for file in files])[1:]
        yield _line(Name=kind.name, Type=kind.type, File=stem + numbers, Cores=kind.cores)
    if not any(unit.name == "npu" for unit in by_file.values()):
        counts = Counter(unit.type for unit in units if unit.name == "npu" and unit.usable)
        for npu_type, count in sorted(counts.items()):
            yield _line(Name="npu", Type=npu_type, Count=str(count))


def _line(**fields: str | None) -> str:
    return " ".join(f"{key}={value}" for key, value in fields.items() if value)
