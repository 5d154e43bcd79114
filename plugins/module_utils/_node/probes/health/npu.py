"""Whether each NPU answers on the bus, and its status where the vendor gives one."""

from __future__ import annotations

from typing import Iterator, Sequence

from ...base.ordering import natural_key
from ...base.parsing import attempt, integer, numbered, pci_address
from ...machine.host import Host
from ...model.facts.npu import Npu, NpuFacts
from ...model.readings.npu import NpuHealth, NpuState
from ..npu.gaudi import GAUDI
from ..npu.rbln_stat import query
from ..npu.rebellions import CLASS_FOLDER, REBELLIONS
from ..pci import DEVICES, PASSTHROUGH_DRIVERS, PciFunction, answers_on_bus

_UNREADABLE = "its status can't be read"


def probe_npu_health(host: Host, npus: NpuFacts) -> NpuHealth:
    responds = {npu.address: answers_on_bus(host, npu.address) for npu in npus.devices if npu.parent is None}
    rebellions = [npu for npu in npus.devices if npu.vendor == REBELLIONS.name]
    gaudis = (_gaudi(host, npu) for npu in npus.devices if npu.usable and _is_gaudi(host, npu))
    states = (*(_rebellions(host, rebellions) if rebellions else ()), *gaudis)
    for_guests = frozenset(npu.address for npu in npus.devices if npu.driver in PASSTHROUGH_DRIVERS)
    return NpuHealth(responds, states, for_guests)


def _is_gaudi(host: Host, npu: Npu) -> bool:
    """A site may give that vendor's name to another of its cards."""
    return npu.vendor == GAUDI.name and GAUDI.owns(PciFunction(host, npu.address))


def _gaudi(host: Host, npu: Npu) -> NpuState:
    """Older drivers have a class of their own, and newer ones put their files with the PCI function's."""
    folders = [f"{DEVICES}/{npu.address}"]
    for name in host.entries("sys/class/habanalabs"):
        if host.link_name(f"sys/class/habanalabs/{name}/device") == npu.address:
            folders.append(f"sys/class/habanalabs/{name}")
    text = next(filter(None, (host.line(f"{each}/status", optional=True) for each in folders)), None)
    return NpuState(npu.address, text=text, problem=None if text else _UNREADABLE)


def _rebellions(host: Host, npus: Sequence[Npu]) -> Iterator[NpuState]:
    answer = query(host)
    rows = {row.name: row for row in answer.rows}
    tool_problem = None if answer.status in ("ok", "absent", "unknown") else f"{answer.tool} {answer.problem}"
    names = {*rows, *(f"rbln{number}" for number in numbered(host.entries(CLASS_FOLDER), "rbln"))}
    for name in sorted(names, key=natural_key):
        row, path = rows.get(name), f"{CLASS_FOLDER}/{name}/status"
        number = host.value(path, integer, optional=True)
        text = row.status if row else None
        is_unreadable = number is None and (text is None or host.exists(path))
        yield NpuState(
            row.address if row else attempt(pci_address, host.link_name(f"{CLASS_FOLDER}/{name}/device")),
            name,
            number,
            text,
            row.performance_state if row else None,
            tool_problem or (_UNREADABLE if is_unreadable else None),
        )
    # An entry without a link to its function may be any device's, so only their number can be compared.
    served = [npu for npu in npus if npu.usable and not npu.enabled_vfs]
    if len(names) < len(served):
        yield from (NpuState(npu.address, problem=tool_problem or _UNREADABLE) for npu in served if not npu.names)
