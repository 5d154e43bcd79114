"""What ``nvidia-smi -q -x`` says of each GPU's health, in every generation of its XML."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from ...base.parsing import attempt, integer_in, pci_address
from ...machine.tools import ToolResult
from ...model.readings.gpu import Ecc, Fabric, GpuHealth, NvidiaHealth, Repairs, Slowdown, SmiTrouble
from ..gpu.nvidia_smi import WHY_SLOW, address_of, is_lost, number_at, parse_log, text_at

_NO_HANDLE = re.compile(
    r"^Unable to determine the device handle for GPU ?(?:[0-9]+: )?([0-9a-f]+:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7])"
    r"(?!.*Insufficient Permissions)",
    re.IGNORECASE | re.MULTILINE,
)
_TROUBLES: dict[str, SmiTrouble] = {
    "Driver/library version mismatch": "mismatch",
    "couldn't communicate with the NVIDIA driver": "no-driver",
    "No devices were found": "no-devices",
}
_UNSUPPORTED = ("N/A", "Not Supported")
_FLAGS = {"Yes": True, "No": False, "1": True, "0": False, "Active": True, "Not Active": False}
_ECC_MODES = {"Enabled": True, "Disabled": False}
_DATA_CENTRE_PRODUCT = re.compile(
    r"\b(?:[PV]100S?|T4G?|A(?:2|10G?|16|30|40|100|800)|L(?:4|20|40S?)|G?H(?:20|100|200|800)|G?B[123]00)\b"
)
_SRAM_WEAR = "ecc_errors/aggregate/sram_threshold_exceeded"
_MIG_SRAM_ERRORS = "ecc_error_count/volatile_count/sram_uncorrectable"

_lanes = integer_in(r"([1-9][0-9]?)x\Z")


def read_answer(result: ToolResult) -> GpuHealth:
    log = parse_log(result.stdout)
    gpus = {address: gpu for gpu in ([] if log is None else log.findall("gpu")) if (address := address_of(gpu))}
    # A job chooses its own name, so the list of processes is no place to look for the tool's complaints.
    complaints = re.sub(r"(?s)<processes>(.*</processes>|.*)", "", result.stdout) + "\n" + result.stderr
    lost = [attempt(pci_address, address) for address in _NO_HANDLE.findall(complaints)]
    lost += (address for address, gpu in gpus.items() if is_lost(gpu))
    return GpuHealth(
        smi_problem=None if gpus else result.problem(WHY_SLOW),
        smi_trouble=None if gpus else _trouble(result, complaints),
        lost=tuple(dict.fromkeys(filter(None, lost))),
        nvidia={address: _read_gpu(gpu) for address, gpu in gpus.items()},
        recovery_action={address: action for address, gpu in gpus.items() if (action := _recovery_action(gpu))},
    )


def timeout_trouble(result: ToolResult) -> SmiTrouble:
    return "hung" if result.survived_kill else "slow"


def _trouble(result: ToolResult, complaints: str) -> SmiTrouble | None:
    if result.status == "unresponsive":
        return timeout_trouble(result)
    return next((trouble for words, trouble in _TROUBLES.items() if words in complaints), None)


def _words(element: Element, path: str) -> str:
    """Placeholders too, for where "N/A" and an error mean different things."""
    return " ".join((element.findtext(path) or "").split()).strip("[]")


def _flag(element: Element, *paths: str) -> bool | None:
    """Whether any of these is set, of those that can be read."""
    flags = [_FLAGS[word] for word in (_words(element, path) for path in paths) if word in _FLAGS]
    return any(flags) if flags else None


def _count(element: Element, path: str) -> int | None:
    number = number_at(element, path)
    return number if number is not None and number >= 0 else None


def _read_gpu(gpu: Element) -> NvidiaHealth:
    width, max_width = (
        attempt(_lanes, text_at(gpu, f"pci/pci_gpu_link_info/link_widths/{kind}_link_width"))
        for kind in ("current", "max")
    )
    return NvidiaHealth(
        ecc=_read_ecc(gpu),
        repairs=_read_repairs(gpu),
        slowdown=_read_slowdown(gpu),
        fabric=_read_fabric(gpu),
        width=width,
        max_width=max_width,
        is_chip_to_chip=text_at(gpu, "c2c_mode") == "Enabled",
        failed_fields=tuple(dict.fromkeys(each.tag for each in gpu.iter() if _words(each, ".") == "Unknown Error")),
    )


def _read_ecc(gpu: Element) -> Ecc:
    """A data-centre GPU always has ECC, so its N/A is no answer, except to a guest with a share of it or under MIG."""
    is_guest = _words(gpu, "gpu_virtualization_mode/virtualization_mode").upper() == "VGPU"
    must_have_ecc = bool(_DATA_CENTRE_PRODUCT.search(_words(gpu, "product_name"))) and not is_guest
    is_shared = is_guest or _words(gpu, "mig_mode/current_mig") == "Enabled"
    may_lack = ("sram", "dram", "total") if is_shared else () if must_have_ecc else ("sram",)
    volatile, aggregate = (_uncorrectable(gpu, period, may_lack) for period in ("volatile", "aggregate"))
    is_kept_back = is_shared and gpu.find("ecc_errors") is not None and all(tag.startswith("sram") for tag in volatile)
    # A MIG device counts its own SRAM errors, which the GPU's counts may or may not include.
    devices = gpu.findall("mig_devices/mig_device")
    in_devices = max((_count(each, _MIG_SRAM_ERRORS) or 0 for each in devices), default=0)
    if in_devices and not any(count for tag, count in volatile.items() if tag.startswith("sram")):
        volatile["mig"] = in_devices
    mode = _words(gpu, "ecc_mode/current_ecc")
    return Ecc(
        enabled=False if mode in _UNSUPPORTED and not must_have_ecc else _ECC_MODES.get(mode),
        volatile=tuple(volatile.values()),
        aggregate=tuple(aggregate.values()),
        sram_worn_out=_flag(gpu, _SRAM_WEAR),
        is_wear_garbled=gpu.find(_SRAM_WEAR) is not None and _words(gpu, _SRAM_WEAR) not in (*_FLAGS, *_UNSUPPORTED),
        is_kept_back=is_kept_back and mode == "Enabled",
    )


def _uncorrectable(gpu: Element, period: str, may_lack: tuple[str, ...]) -> dict[str, int | None]:
    """Before Turing there is one total. Later drivers count SRAM and DRAM, and later still split SRAM in two."""
    counters = [each for each in gpu.findall(f"ecc_errors/{period}/*") if "uncorrectable" in each.tag]
    counters += gpu.findall(f"ecc_errors/{period}/double_bit/total")
    return {
        each.tag: _count(each, ".")
        for each in counters
        if not (each.tag.startswith(may_lack) and _words(each, ".") in _UNSUPPORTED)
    }


def _read_repairs(gpu: Element) -> Repairs:
    causes = ("multiple_single_bit_retirement", "double_bit_retirement")
    return Repairs(
        rows_pending=_flag(gpu, "remapped_rows/remapped_row_pending"),
        rows_failed=_flag(gpu, "remapped_rows/remapped_row_failure"),
        rows_uncorrectable=_count(gpu, "remapped_rows/remapped_row_unc"),
        pages_pending=_flag(gpu, "retired_pages/pending_retirement", "retired_pages/pending_blacklist"),
        pages_retired=sum(_count(gpu, f"retired_pages/{cause}/retired_count") or 0 for cause in causes),
        spare_part_pending=_flag(gpu, "ecc_errors/channel_repair_pending", "ecc_errors/tpc_repair_pending"),
        banks_pending=_flag(gpu, "remapped_banks/bank_remapper_pending"),
        unrepairable=_flag(gpu, "ecc_errors/unrepairable_memory"),
    )


def _read_slowdown(gpu: Element) -> Slowdown:
    def is_active(reason: str) -> bool | None:
        return _flag(gpu, *(f"clocks_{name}_reasons/clocks_{name}_reason_{reason}" for name in ("event", "throttle")))

    return Slowdown(
        hardware=is_active("hw_slowdown"),
        hardware_thermal=is_active("hw_thermal_slowdown"),
        power_brake=is_active("hw_power_brake_slowdown"),
        software_thermal=is_active("sw_thermal_slowdown"),
        idle=is_active("gpu_idle"),
    )


def _read_fabric(gpu: Element) -> Fabric | None:
    state = _words(gpu, "fabric/state")
    if gpu.find("fabric/state") is None or state in _UNSUPPORTED:
        return None
    summary, bandwidth = (text_at(gpu, f"fabric/health/{name}") for name in ("summary", "bandwidth"))
    is_route_unhealthy = _words(gpu, "fabric/health/route_unhealthy") == "True"
    return Fabric(state, _words(gpu, "fabric/status"), summary, bandwidth, is_route_unhealthy)


def _recovery_action(gpu: Element) -> str | None:
    """Older drivers have two flags in its place."""
    action = _words(gpu, "gpu_recovery_action")
    if action and action not in _UNSUPPORTED:
        return action
    if _flag(gpu, "gpu_reset_status/drain_and_reset_recommended"):
        return "Drain and Reset"
    return {True: "Reset", False: "None", None: None}[_flag(gpu, "gpu_reset_status/reset_required")]
