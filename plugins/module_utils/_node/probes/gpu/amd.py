"""AMD GPUs, from sysfs alone."""

from __future__ import annotations

import re
from dataclasses import replace

from ...base.parsing import integer, matching, numbered, version
from ...machine.host import Host
from ...model.facts.device import Driver
from ...model.facts.gpu import Gpu, Partition
from ..pci import ACCELERATOR_CLASS, DISPLAY_CLASS, PciBus, PciFunction
from .kfd import KfdNode, read_gpus

VENDOR_ID = "1002"
KERNEL_DRIVER = "amdgpu"
CONSOLE_CHIPS = ("4752", "5159", "515e")  # Rage XL, Radeon 7000 and ES1000, on older server boards

_PARTITIONS_BY_MODE = {"spx": 1, "dpx": 2, "tpx": 3, "qpx": 4}
_CPX_PARTITIONS = {"74a0": 6, "74a2": 4}  # MI300A and MI308X have fewer dies than the driver has devices for
_mode = matching(r"([A-Za-z0-9]+)\Z")


def probe(host: Host, bus: PciBus) -> tuple[list[Gpu], Driver]:
    functions = [function for function in bus.functions.values() if _is_gpu(function)]
    on_bus = {function.address: _read_function(host, function) for function in functions}
    by_minor = {gpu.minor: address for address, gpu in on_bus.items() if gpu.minor is not None}
    spare_devices = _count_partition_devices(host) // len(on_bus) if on_bus else 0

    gpus = []
    for nodes in read_gpus(host, by_minor):
        first = nodes[0]
        address = by_minor.get(first.render_minor or -1, first.address)
        # Partitions whose first node can't be read are no GPU of their own, and don't tell the whole of theirs.
        if address in bus.functions or f"{address[:-1]}0" not in bus.functions:
            gpus.append(_with_nodes(on_bus.pop(address, Gpu(address, "amd", on_bus=bus.lacks())), nodes))
    gpus += [_without_nodes(gpu, spare_devices) for gpu in on_bus.values()]
    return gpus, _read_driver(host, functions) if gpus else Driver()


def _is_gpu(function: PciFunction) -> bool:
    if function.vendor_id == VENDOR_ID and function.pci_class:
        return function.is_of_class(DISPLAY_CLASS, ACCELERATOR_CLASS) and function.device_id not in CONSOLE_CHIPS
    return function.vendor_id in (VENDOR_ID, None) and function.driver == KERNEL_DRIVER


def _read_function(host: Host, function: PciFunction) -> Gpu:
    folder = function.folder
    # Files that a card does not support are missing on some drivers and refuse to be read on others.
    compute, memory = (
        host.value(f"{folder}/current_{kind}_partition", _mode, quiet=True) for kind in ("compute", "memory")
    )
    return replace(
        function.describe(Gpu, "amd", KERNEL_DRIVER),
        product=host.line(f"{folder}/product_name", quiet=True),
        serial=host.line(f"{folder}/serial_number", quiet=True),
        firmware=host.line(f"{folder}/vbios_version", quiet=True),
        memory_mib=(host.value(f"{folder}/mem_info_vram_total", integer, optional=True) or 0) // 2**20 or None,
        minor=min(numbered(host.entries(f"{folder}/drm"), "renderD"), default=None),
        compute_partition=compute and compute.lower(),
        memory_partition=memory and memory.lower(),
        partitioning=tuple(
            kind for kind in ("compute", "memory") if host.exists(f"{folder}/available_{kind}_partition")
        ),
    )


def _profile(gpu: Gpu) -> str | None:
    return "_".join(filter(None, (gpu.compute_partition, gpu.memory_partition))) or None


def _with_nodes(gpu: Gpu, nodes: list[KfdNode]) -> Gpu:
    first = nodes[0]
    partitions = tuple(
        Partition(_profile(gpu), node.memory_mib, node.compute_units, node.simds, node.render_minor) for node in nodes
    )
    is_split = len(nodes) > 1
    return replace(
        gpu,
        device_id=gpu.device_id or first.device_id,
        usable=True,
        uuid=f"{first.unique_id:016x}" if first.unique_id else None,
        memory_mib=(gpu.memory_mib or sum(node.memory_mib or 0 for node in nodes) or None)
        if is_split
        else first.memory_mib or gpu.memory_mib,
        architecture=first.architecture,
        minor=first.render_minor,
        partitioned=is_split,
        partitions=partitions if is_split else (),
        compute_units=sum(node.compute_units or 0 for node in nodes) or None,
        simds=sum(node.simds for node in nodes),
        hive=f"{first.hive_id:016x}" if first.hive_id else None,
    )


def _count_partition_devices(host: Host) -> int:
    return sum(bool(re.fullmatch(r"amdgpu_xcp[._][0-9]+", name)) for name in host.entries("sys/devices/platform"))


def _without_nodes(gpu: Gpu, spare_devices: int) -> Gpu:
    """Without KFD the mode gives the count. The driver makes its spare devices in any mode, so only CPX uses them."""
    if not gpu.usable:
        return gpu
    count = _PARTITIONS_BY_MODE.get(gpu.compute_partition or "spx")
    if gpu.compute_partition == "cpx":
        count = _CPX_PARTITIONS.get(gpu.device_id or "", 1 + spare_devices if spare_devices else None)
    if count == 1:
        return replace(gpu, partitioned=False, partitions=())
    return replace(gpu, partitioned=True, partitions=(Partition(_profile(gpu)),) * count if count else None)


def _read_driver(host: Host, functions: list[PciFunction]) -> Driver:
    bound = [f"{function.folder}/driver/module" for function in functions if function.driver == KERNEL_DRIVER]
    module = next(filter(host.exists, bound), f"sys/module/{KERNEL_DRIVER}")
    return Driver(
        version=host.value(f"{module}/version", version, optional=True),
        source_version=host.line(f"{module}/srcversion", optional=True),
    )
