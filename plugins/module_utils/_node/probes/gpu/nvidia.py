"""NVIDIA GPUs: the bus first, then the driver's files, then ``nvidia-smi``."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterable

from ...base.parsing import attempt, integer, matching, pairs, pci_address, version
from ...machine.host import Host
from ...model.facts.device import Driver
from ...model.facts.gpu import Gpu
from ..pci import DISPLAY_CLASS, PciBus, PciFunction
from .nvidia_smi import SmiAnswer, query

VENDOR_ID = "10de"
KERNEL_DRIVER = "nvidia"
NVSWITCH_CLASS = "0680"
DRIVER_GPUS = "proc/driver/nvidia/gpus"

_banner_version = matching(r"NVRM version:.*?\s([0-9]+\.[0-9.]+)\s")


def probe(host: Host, bus: PciBus) -> tuple[list[Gpu], Driver]:
    gpus = {
        address: function.describe(Gpu, "nvidia", KERNEL_DRIVER)
        for address, function in bus.functions.items()
        if _is_gpu(function)
    }
    for address in host.entries(DRIVER_GPUS):
        if attempt(pci_address, address):
            gpus[address] = _with_driver_information(host, gpus.get(address) or _from_bus(bus, address))
    if not gpus and bus.functions:
        return [], Driver()

    answer = SmiAnswer("unknown") if _driver_is_unloaded(host, gpus.values()) else query(host)
    for listed in answer.gpus:
        gpus[listed.address] = _merge(gpus.get(listed.address) or _from_bus(bus, listed.address), listed)
    if answer.problem and any(gpu.usable for gpu in gpus.values()):
        host.warn(f"nvidia-smi {answer.problem}, so what only it reports is unknown")
    driver = Driver(
        version=_module_version(host) or answer.driver_version, cuda_version=answer.cuda_version, tool=answer.status
    )
    return [gpu if gpu.index is not None else _unlisted(gpu, answer) for gpu in gpus.values()], driver


def count_switches(bus: PciBus) -> int | None:
    if not bus.readable:
        return None
    return sum(each.vendor_id == VENDOR_ID and each.is_of_class(NVSWITCH_CLASS) for each in bus.functions.values())


def is_excluded(host: Host, address: str) -> bool:
    """As by the module's option ``NVreg_ExcludedGpus``."""
    information = host.value(f"{DRIVER_GPUS}/{address}/information", _information, quiet=True) or {}
    return information.get("GPU Excluded") == "Yes"


def _is_gpu(function: PciFunction) -> bool:
    """The vendor also makes bridges, switches and a card's audio and USB functions."""
    if function.vendor_id == VENDOR_ID and function.pci_class:
        return function.is_of_class(DISPLAY_CLASS)
    return function.vendor_id in (VENDOR_ID, None) and function.driver == KERNEL_DRIVER


def _driver_is_unloaded(host: Host, gpus: Iterable[Gpu]) -> bool:
    """The tool would load it, and gathering facts must change nothing."""
    is_bound = any(gpu.driver == KERNEL_DRIVER or gpu.usable for gpu in gpus)
    return not is_bound and host.exists("sys/module") and not host.exists(f"sys/module/{KERNEL_DRIVER}")


def _from_bus(bus: PciBus, address: str) -> Gpu:
    """A GPU that the driver knows and the scan did not recognise."""
    if address in bus.functions:
        return bus.functions[address].describe(Gpu, "nvidia", KERNEL_DRIVER)
    return Gpu(address, "nvidia", on_bus=bus.lacks())


def _information(text: str) -> dict[str, str]:
    information = pairs(text, ":")
    if "Model" not in information:
        raise ValueError(text)
    return information


def _with_driver_information(host: Host, gpu: Gpu) -> Gpu:
    information = host.value(f"{DRIVER_GPUS}/{gpu.address}/information", _information, optional=True)
    # The driver prints these placeholders until it has started the GPU.
    known = {key: value for key, value in (information or {}).items() if value != "Unknown" and "??" not in value}
    return replace(
        gpu,
        usable=gpu.on_bus is not False and known.get("GPU Excluded") != "Yes",
        product=known.get("Model"),
        uuid=known.get("GPU UUID"),
        firmware=known.get("Video BIOS"),
        minor=attempt(integer, known.get("Device Minor")),
    )


def _module_version(host: Host) -> str | None:
    return host.value("sys/module/nvidia/version", version, optional=True) or host.value(
        "proc/driver/nvidia/version", _banner_version, optional=True
    )


def _merge(known: Gpu, listed: Gpu) -> Gpu:
    """The tool's detail over what the kernel shows, except for the PCI identity."""
    detail = {name: value for name, value in vars(listed).items() if value is not None}
    detail.update(
        device_id=known.device_id or listed.device_id,
        pci_class=known.pci_class or listed.pci_class,
        enabled_vfs=known.enabled_vfs,
    )
    return replace(known, **detail)


def _unlisted(gpu: Gpu, answer: SmiAnswer) -> Gpu:
    """A bound driver is the best evidence where there is no tool, and no evidence beside one that is in trouble."""
    if not gpu.usable or answer.status in ("absent", "unknown"):
        return gpu
    return replace(gpu, usable=False if answer.status == "ok" else None)
