"""An AMD GPU's error counters, bad pages and temperatures, from the files that amd-smi also reads."""

from __future__ import annotations

import re
from typing import Iterator

from ...base.parsing import attempt, integer, matching, natural, pairs
from ...machine.host import Host
from ...model.facts.gpu import Gpu
from ...model.readings.gpu import AmdHealth
from ..pci import DEVICES

_BAD_PAGES = "gpu_vram_bad_pages"

_page_flag = matching(r"\s*0x[0-9a-fA-F]+ *: *0x[0-9a-fA-F]+ *: *([RPF])\s*\Z")


def read_amd(host: Host, gpu: Gpu) -> AmdHealth:
    folder = f"{DEVICES}/{gpu.address}"
    overheated = tuple(_read_sensors(host, f"{folder}/hwmon"))
    names = host.listing(f"{folder}/ras", optional=True)
    if names is None:
        return AmdHealth(uncorrectable=(None,), bad_pages=(None,), overheated=overheated)
    counters = [name for name in names if name.endswith("_err_count") or name.startswith("aca_")]
    blocks = [host.value(f"{folder}/ras/{name}", lambda text: pairs(text, ":")) or {} for name in counters]
    return AmdHealth(
        uncorrectable=tuple(attempt(natural, block.get("ue")) for block in blocks),
        deferred=sum(attempt(natural, block.get("de")) or 0 for block in blocks),
        bad_pages=_read_bad_pages(host, f"{folder}/ras/{_BAD_PAGES}") if _BAD_PAGES in names else None,
        overheated=overheated,
    )


def _read_bad_pages(host: Host, path: str) -> tuple[str | None, ...]:
    rows = host.value(path, str.splitlines)
    return (None,) if rows is None else tuple(attempt(_page_flag, row) for row in rows)


def _read_sensors(host: Host, folder: str) -> Iterator[bool | None]:
    """The firmware slows the GPU at a sensor's critical temperature."""
    for monitor in host.entries(folder):
        for name in host.entries(f"{folder}/{monitor}"):
            if match := re.fullmatch(r"(temp[0-9]+)_crit", name):
                sensor = f"{folder}/{monitor}/{match.group(1)}"
                limit, now = (host.value(f"{sensor}_{kind}", integer, quiet=True) for kind in ("crit", "input"))
                if limit != 0:
                    yield None if limit is None or now is None else now >= limit
