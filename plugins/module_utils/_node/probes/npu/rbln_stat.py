"""The JSON of ``rbln-smi`` and of ``rbln-stat``, its older name."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from ...base.parsing import attempt, hex_id, integer, line, pci_address, version
from ...base.tool_status import ToolStatus
from ...machine.host import Host

QUERIES = (("rbln-smi", "-j"), ("rbln-stat", "--json"))


class Row(NamedTuple):
    name: str
    address: str
    device_id: str | None
    product: str | None
    serial: str | None
    uuid: str | None
    firmware: str | None
    memory_mib: int | None
    numa_node: int | None
    status: str | None
    performance_state: str | None


class RblnAnswer(NamedTuple):
    tool: str
    status: ToolStatus
    problem: str | None = None
    driver_version: str | None = None
    rows: tuple[Row, ...] = ()


def query(host: Host) -> RblnAnswer:
    for argv in QUERIES:
        result = host.run(*argv)
        if result.status not in ("absent", "unknown"):
            break
    try:
        reply = json.loads(result.stdout)
        rows = tuple(_read_row(device) for device in reply["devices"])
    except (ValueError, TypeError, KeyError, RecursionError):
        return RblnAnswer(argv[0], result.status_without_answer(), result.problem())
    return RblnAnswer(argv[0], "ok", driver_version=attempt(version, _text(reply, "KMD_version")), rows=rows)


def _text(data: Any, *keys: str) -> str | None:
    """Releases differ on which numbers they quote, so every value is read as text."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    text = attempt(line, str(data).strip()) if isinstance(data, (str, int)) else None
    return None if text in ("", "N/A") else text


def _read_row(device: Any) -> Row:
    address = pci_address(_text(device, "pci", "bus_id") or "")
    serial = _text(device, "sid")
    numa_node = attempt(integer, _text(device, "pci", "numa_node"))
    return Row(
        name=_text(device, "device") or f"rbln{_text(device, 'npu')}",
        address=address,
        device_id=attempt(hex_id, _text(device, "pci", "dev")),
        product=_text(device, "name"),
        serial=serial if serial and serial.strip("0") else None,
        uuid=_text(device, "uuid"),
        firmware=_text(device, "fw_ver"),
        memory_mib=(attempt(integer, _text(device, "memory", "total")) or 0) // 2**20 or None,
        numa_node=numa_node if numa_node is not None and numa_node >= 0 else None,
        status=_text(device, "status"),
        performance_state=_text(device, "pstate"),
    )
