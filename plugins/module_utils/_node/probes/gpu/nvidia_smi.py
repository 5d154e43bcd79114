"""``nvidia-smi``: one full XML query, and two small ones for what the XML lacks."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ...base.parsing import attempt, hexadecimal, integer, integer_in, matching, pci_address, version
from ...base.tool_status import ToolStatus
from ...machine.host import Host
from ...machine.tools import ToolResult
from ...model.facts.gpu import Gpu, Partition

FULL_QUERY = ("nvidia-smi", "-q", "-x")
CAPABILITY_QUERY = ("nvidia-smi", "--query-gpu=pci.bus_id,compute_cap", "--format=csv,noheader")
LIST_QUERY = ("nvidia-smi", "-L")
WHY_SLOW = "it can be this slow without persistence mode"

_LOST = re.compile(r"GPU is lost|GPU requires reset", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"\[.*\]|N/A|REDACTED|Unknown( Error)?|Not (Supported|Found)|Insufficient .*|.*deprecated"
    r"|GPU (is lost|requires .*)",
    re.IGNORECASE,
)
# Most of the text, and of no use here. Process names are also not always valid XML.
# A job can put a closing tag in its name, so the one that ends its line is taken, if the text has any such.
BULKY_ELEMENTS = re.compile(
    r"<(supported_clocks|processes|accounted_processes)>(?:[^<]*</\1>|.*?</\1>(?=(?:</gpu>)?[ \t\r]*\n)|.*?</\1>|.*)",
    re.DOTALL,
)
_MOST_BULKY = 3 * 64  # each can cost a search to the end of the text
# Whether a GPU in this mode can be partitioned, and whether it is.
_MIG_MODES = {"Enabled": (True, True), "Disabled": (True, False), "N/A": (False, False)}
_MEMORY = "fb_memory_usage/total"
_ENGINES = {"copy": "copy_engine", "decoder": "decoder", "encoder": "encoder", "jpeg": "jpg", "ofa": "ofa"}

_mib = integer_in(r"([0-9]+) MiB\Z")
_device_id = matching(r"(?:0x)?([0-9a-f]{4})10de\Z")
_cluster_uuid = matching(r"([0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12})\Z")


@dataclass(frozen=True)
class SmiAnswer:
    status: ToolStatus
    problem: str | None = None
    driver_version: str | None = None
    cuda_version: str | None = None
    gpus: tuple[Gpu, ...] = ()


def query(host: Host) -> SmiAnswer:
    result = host.run(*FULL_QUERY)
    # With one GPU lost the tool complains and exits non-zero, yet may still describe the others.
    log = parse_log(result.stdout)
    listed = [] if log is None else log.findall("gpu")
    gpus = [gpu for index, each in enumerate(listed) if (gpu := _read_gpu(index, each))]
    if log is None or not gpus or len(gpus) < len(listed):
        return SmiAnswer(result.status_without_answer(), result.problem(WHY_SLOW))
    capabilities = _parse_capabilities(host.run(*CAPABILITY_QUERY).stdout)
    gpus = [replace(gpu, compute_capability=capabilities.get(gpu.address)) for gpu in gpus]
    if any(gpu.partitions for gpu in gpus):
        profiles = _parse_profiles(host.run(*LIST_QUERY).stdout)
        gpus = [_with_profiles(gpu, profiles.get(gpu.index, [])) for gpu in gpus]
    return SmiAnswer(
        "ok",
        driver_version=_version(log, "kmd_version", "driver_version"),
        cuda_version=_version(log, "cuda_umd_version", "cuda_version"),
        gpus=tuple(gpus),
    )


def unanswered_small_query(host: Host, gpus: Sequence[Gpu]) -> ToolResult | None:
    """The first that timed out. After a ``query`` that went well, the host has their answers."""
    asked = (CAPABILITY_QUERY, LIST_QUERY) if any(gpu.partitions for gpu in gpus) else (CAPABILITY_QUERY,)
    return next((result for argv in asked if (result := host.run(*argv)).status == "unresponsive"), None)


def parse_log(text: str) -> Element | None:
    """The document type is left out, and with it any entity that could expand."""
    start, end = text.find("<nvidia_smi_log"), text.rfind("</nvidia_smi_log>")
    if not 0 <= start < end:
        return None
    try:
        log = ElementTree.fromstring(BULKY_ELEMENTS.sub("", text[start:end], _MOST_BULKY) + "</nvidia_smi_log>")
    except (ElementTree.ParseError, ValueError):
        return None
    addresses = list(filter(None, map(address_of, log.findall("gpu"))))
    return log if len(set(addresses)) == len(addresses) else None


def text_at(element: Element, path: str) -> str | None:
    text = " ".join((element.findtext(path) or "").split())
    return None if not text or _PLACEHOLDER.fullmatch(text) else text


def number_at(element: Element, path: str) -> int | None:
    return attempt(integer, text_at(element, path))


def _version(log: Element, *names: str) -> str | None:
    return next(filter(None, (attempt(version, text_at(log, name)) for name in names)), None)


def address_of(gpu: Element) -> str | None:
    return attempt(pci_address, gpu.get("id")) or attempt(pci_address, text_at(gpu, "pci/pci_bus_id"))


def is_lost(gpu: Element) -> bool:
    return any(_LOST.search(gpu.findtext(path) or "") for path in ("product_name", _MEMORY))


def _read_gpu(index: int, gpu: Element) -> Gpu | None:
    address = address_of(gpu)
    if address is None:
        return None
    base, sub = (attempt(hexadecimal, text_at(gpu, f"pci/pci_{part}_class")) for part in ("base", "sub"))
    serial = text_at(gpu, "serial")
    mig_capable, partitioned = _MIG_MODES.get(
        (gpu.findtext("mig_mode/current_mig") or "N/A").strip(" \t\r\n[]"), (None, None)
    )
    return Gpu(
        address=address,
        vendor="nvidia",
        device_id=attempt(_device_id, (text_at(gpu, "pci/pci_device_id") or "").lower()),
        pci_class=None if base is None or sub is None else f"{base:02x}{sub:02x}",
        usable=not is_lost(gpu),
        product=text_at(gpu, "product_name"),
        serial=serial if serial and serial.strip("0") else None,
        uuid=text_at(gpu, "uuid"),
        firmware=text_at(gpu, "vbios_version"),
        memory_mib=attempt(_mib, text_at(gpu, _MEMORY)),
        architecture=text_at(gpu, "product_architecture"),
        minor=number_at(gpu, "minor_number"),
        partitioned=partitioned,
        partitions=() if partitioned is False else _read_partitions(gpu),
        index=index,
        mig_capable=mig_capable,
        virtualization=text_at(gpu, "gpu_virtualization_mode/virtualization_mode"),
        clique=_read_clique(gpu),
        fabric_settled=not is_lost(gpu) and _fabric_is_settled(gpu),
    )


def _read_partitions(gpu: Element) -> tuple[Partition, ...] | None:
    is_listed = (gpu.findtext("mig_devices") or "").strip() in ("", "None")
    return tuple(map(_read_partition, gpu.findall("mig_devices/mig_device"))) if is_listed else None


def _read_partition(device: Element) -> Partition:
    shared = "device_attributes/shared"
    engines = {engine: number_at(device, f"{shared}/{name}_count") for engine, name in _ENGINES.items()}
    return Partition(
        memory_mib=attempt(_mib, text_at(device, _MEMORY)),
        compute_units=number_at(device, f"{shared}/multiprocessor_count"),
        engines={engine: count for engine, count in engines.items() if count is not None},
    )


def _has_joined_fabric(gpu: Element) -> bool:
    return (text_at(gpu, "fabric/state"), text_at(gpu, "fabric/status")) == ("Completed", "Success")


def _fabric_is_settled(gpu: Element) -> bool:
    """A GPU that is still joining its fabric, or failed to, may yet turn out to be in a clique."""
    state = (gpu.findtext("fabric/state") or "N/A").strip(" \t\r\n[]")
    return state in ("N/A", "Not Supported") or _has_joined_fabric(gpu)


def _read_clique(gpu: Element) -> str | None:
    """Clique ids repeat between clusters, and a node without multi-node NVLink reports a UUID of zeros."""
    uuid, clique = attempt(_cluster_uuid, text_at(gpu, "fabric/clusterUuid")), number_at(gpu, "fabric/cliqueId")
    if not _has_joined_fabric(gpu) or uuid is None or clique is None or not uuid.strip("0-"):
        return None
    return f"{uuid.lower()}.{clique}"


def _parse_capabilities(text: str) -> dict[str | None, str]:
    rows = re.findall(r"^(\S+), *([0-9]+\.[0-9]+)\s*$", text, re.MULTILINE)
    return {attempt(pci_address, address): capability for address, capability in rows}


def _parse_profiles(text: str) -> dict[int | None, list[str]]:
    _preamble, *sections = re.split(r"^GPU ([0-9]{1,4}):", text, flags=re.MULTILINE)
    return {
        int(index): re.findall(r"^[ \t]+MIG (\S+)\s+Device", body, re.MULTILINE)
        for index, body in zip(sections[::2], sections[1::2])
    }


def _with_profiles(gpu: Gpu, profiles: list[str]) -> Gpu:
    if gpu.partitions is None or len(profiles) != len(gpu.partitions):
        return gpu
    return replace(gpu, partitions=tuple(replace(each, profile=name) for each, name in zip(gpu.partitions, profiles)))
