"""The state of each GPU, from sysfs and from the answer that nvidia-smi gave for the facts."""

from __future__ import annotations

import posixpath

from ...base.parsing import attempt, integer, pci_address
from ...machine.host import Host
from ...model.display_cards import DISPLAY_DRIVERS, VGA_CLASS
from ...model.facts.gpu import Gpu, GpuFacts
from ...model.readings.gpu import BusLink, GpuHealth
from ..gpu import amd, nvidia
from ..gpu.nvidia_smi import FULL_QUERY, WHY_SLOW, unanswered_small_query
from ..pci import DEVICES, PASSTHROUGH_DRIVERS, answers_on_bus
from .gpu_amd import read_amd
from .gpu_nvidia import read_answer, timeout_trouble

_GUEST_DRIVERS = (*PASSTHROUGH_DRIVERS, "nvgrace_gpu_vfio_pci", "gim")
_LINK_WIDTHS = (1, 2, 4, 8, 12, 16, 32)


def probe_gpu_health(host: Host, gpus: GpuFacts) -> GpuHealth:
    physical = [gpu for gpu in gpus.devices if gpu.parent is None]
    if _smi_was_asked(host, gpus):
        health = read_answer(host.run(*FULL_QUERY))
    else:
        health = GpuHealth(smi_problem="gave no answer")
    listed = [gpu for gpu in gpus.devices if gpu.index is not None and gpu.vendor == "nvidia"]
    if listed and (late := unanswered_small_query(host, listed)):
        health = health._replace(smi_problem=late.problem(WHY_SLOW), smi_trouble=timeout_trouble(late))
    return health._replace(
        set_aside={gpu.address: reason for gpu in physical if (reason := _why_set_aside(gpu))},
        links={gpu.address: _read_link(host, gpu) for gpu in physical},
        amd={gpu.address: read_amd(host, gpu) for gpu in physical if gpu.vendor == "amd" and gpu.usable and gpu.on_bus},
    )


def _smi_was_asked(host: Host, gpus: GpuFacts) -> bool:
    """Only then is asking free, and sure not to load the driver. With no bus in sight, the facts ask on a chance."""
    if "nvidia" in gpus.drivers:
        return gpus.drivers["nvidia"].tool != "unknown"
    may_be_loaded = host.exists(f"sys/module/{nvidia.KERNEL_DRIVER}") or not host.exists("sys/module")
    return may_be_loaded and not host.entries(DEVICES)


def _why_set_aside(gpu: Gpu) -> str | None:
    if gpu.driver in _GUEST_DRIVERS:
        return f"the GPUs are bound to {gpu.driver}, for guests"
    if gpu.driver in DISPLAY_DRIVERS and gpu.pci_class == VGA_CLASS:
        return f"the GPUs are bound to {gpu.driver}, for a display"
    return None


def _read_link(host: Host, gpu: Gpu) -> BusLink:
    folder = host.resolve(f"{DEVICES}/{gpu.address}")
    # AMD's cards hold a switch of their own, and the link that can narrow is the one above that.
    while (port := _port_above(folder)) and host.line(f"{port}/vendor", quiet=True) == f"0x{amd.VENDOR_ID}":
        folder = port
    return BusLink(
        answers=answers_on_bus(host, gpu.address),
        width=_width(host, f"{folder}/current_link_width"),
        max_width=_width(host, f"{folder}/max_link_width"),
        slot_width=_width(host, f"{port}/max_link_width") if port else None,
    )


def _port_above(folder: str) -> str | None:
    parent = posixpath.dirname(folder)
    return parent if attempt(pci_address, posixpath.basename(parent)) else None


def _width(host: Host, path: str) -> int | None:
    width = host.value(path, integer, quiet=True)
    return width if width in _LINK_WIDTHS else None
