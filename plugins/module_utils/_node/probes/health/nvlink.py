"""Every GPU's NVLinks, from one ``nvidia-smi nvlink -s``."""

from __future__ import annotations

import re

from ...machine.host import Host
from ...model.facts.gpu import GpuFacts
from ...model.readings.gpu import GpuLinks, NvLinks
from ..gpu.nvidia_smi import WHY_SLOW
from .gpu_nvidia import timeout_trouble

STATUS_QUERY = ("nvidia-smi", "nvlink", "-s")

_HEADING = re.compile(r"^GPU ([0-9]{1,4}): (.*) \(UUID: (\S+)\)[ \t\r]*$", re.MULTILINE)
_LINK = re.compile(
    r"Link ([0-9]{1,3}): (?:([0-9]{1,6}(?:\.[0-9]+)?) GB/s|<?inactive>?|(?:.*\W)?(sleep(?:ing)?)\W?)", re.IGNORECASE
)


def probe_nvlinks(host: Host, gpus: GpuFacts, hung_tool: str | None) -> NvLinks:
    listed = sum(gpu.index is not None for gpu in gpus.devices)
    if not listed or hung_tool:
        return NvLinks(problem="gave no answer")
    result = host.run(*STATUS_QUERY)
    if result.status == "unresponsive":
        return NvLinks(problem=result.problem(WHY_SLOW), trouble=timeout_trouble(result))
    _preamble, *parts = _HEADING.split(result.stdout)
    found = [_read_gpu(*parts[start : start + 4]) for start in range(0, len(parts), 4)]
    if not found:
        is_silent = result.status == "ok" and not result.stdout.strip()  # as it is for GPUs without NVLink
        return NvLinks(problem=None if is_silent else result.problem())
    if _seems_cut_short(found, listed):
        found[-1] = found[-1]._replace(is_whole=False)
    return NvLinks(tuple(found), None if result.status == "ok" else result.problem())


def _read_gpu(index: str, product: str, uuid: str, body: str) -> GpuLinks:
    if "all links are inactive" in body.lower():
        return GpuLinks(int(index), product, uuid, all_inactive=True)
    if "does not have or support" in body:
        return GpuLinks(int(index), product, uuid)
    links = [_LINK.fullmatch(row.strip()) for row in body.splitlines() if row.strip()]
    speeds = {int(link.group(1)): None if link.group(3) else float(link.group(2) or 0) for link in links if link}
    return GpuLinks(int(index), product, uuid, speeds, is_whole=all(links))


def _seems_cut_short(found: list[GpuLinks], listed: int) -> bool:
    """The tool lists dead links too, so a last GPU with fewer lines than its like is no proof of a fault."""
    last = found[-1]
    if last.all_inactive:
        return False
    most = max(len(each.speeds) for each in found if each.product == last.product)
    return len(last.speeds) < most or (len(found) < listed and len(found) == 1)
