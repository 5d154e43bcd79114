"""Makes events of the log lines that the table of messages has.

A job chooses its own name, and the kernel prints it in many messages. So every pattern starts at a message's first
character, and what follows a name is read from the message's end.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Mapping, Pattern

from ...base.ordering import grouped
from ...base.parsing import pci_address
from ...model.log.message import Device, LogRow
from ...model.log.table import MESSAGES
from ...model.readings.kernel import LogEvent
from .log_lines import Line

_LONGEST_TEXT = 300
_FLAGS = re.DOTALL | re.ASCII
_ROWS = grouped(MESSAGES, lambda row: row.device)
_STARTS = {device: re.compile(device.start, _FLAGS) for device in _ROWS}
_ANY_START = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", device.start) for device in _ROWS), _FLAGS)

# The kernel starts these with a process's name. The driver puts a comma after a name, so none of its lines ends so.
_ABOUT_A_PROCESS = re.compile(
    r"(?:\[\d+\]:? (?:segfault|unhandled|general protection|trap)[^,]*(?:, socket \d+\))?"
    r"| invoked oom-killer[^,]*(?:, order=-?\d+(?:, oom_score_adj=-?\d+)?)?)\Z"
)
# A name has up to 15 characters, and commas may be among them.
_JOB = re.compile(r"pid=[^,]*, (?:name=(?:.{0,15}, |[^,]*(?:, |\Z)))?", re.DOTALL)
_CLIENT = re.compile(r" '.*' \(pid \d+\)", re.DOTALL)
_CUT_SHORT = re.compile(r"(?:NVRM: |nvidia-nvswitch\d+: S)Xid \([PCI:.0-9a-f]*(?:\):? ?\d*)?")
_XID_END = r"\.?(?: caused by previous Xid \d+)?\Z"
_NVLINK_SEVERITY = re.compile(r".*\b(Link-Fatal|(?<!Link-)Fatal|Nonfatal)\b")
_RECOVERY_CHANGE = re.compile(rf".* from 0x\w+ \(([\w ]+)\) to 0x\w+ \(([\w ]+)\){_XID_END}")
_NVLINK_REGISTERS = re.compile(rf".*\((0x[0-9a-f]+)(?:, 0x0+)*\){_XID_END}")
_HARMLESS_NVLINK_BITS = sum(1 << bit for bit in (0, 1, 20, 23, 30))  # to be ignored, or another error's echo


def recognise(line: Line) -> LogEvent | None:
    """What the message alone tells. The line's time and the log's name are left to the caller."""
    return _recognise(line.message, line.is_kernels) if _ANY_START.match(line.message) else None


def is_cut_short(line: Line) -> bool:
    return line.is_kernels and bool(_CUT_SHORT.fullmatch(line.message))


@lru_cache(maxsize=128)  # a flood repeats a few messages
def _recognise(message: str, is_kernels: bool) -> LogEvent | None:
    for device, pattern in _STARTS.items():
        if (is_kernels or not device.is_kernels) and (start := pattern.match(message)):
            for rest, row in _rows_of(device):
                if (match := rest.match(message, start.end())) and not _ABOUT_A_PROCESS.search(message):
                    return _event(row, {**start.groupdict(), **match.groupdict()}, message, match.end())
    return None


@lru_cache(maxsize=None)
def _rows_of(device: Device) -> list[tuple[Pattern[str], LogRow]]:
    """Compiled when first needed, since a node has few of the devices."""
    return [(re.compile(row.pattern, _FLAGS), row) for row in _ROWS[device]]


def _event(row: LogRow, found: Mapping[str, str], message: str, end: int) -> LogEvent:
    code, port = (int(found[name]) if found.get(name) else None for name in ("code", "port"))
    address, name = _full_address(found.get("address")), found.get("name")
    detail = (found.get("detail") or "").lower() or None
    if sender := _sender(found):
        address, name = sender, address
    if code is not None and row.device.kind == "gpu":
        said = " ".join(_JOB.sub("", message[end:], count=1).split())
        message, detail = message[:end] + said, _xid_detail(code, said)
    elif "(pid " in message:
        message = _CLIENT.sub("", message)
    text = " ".join(message.split())[:_LONGEST_TEXT]
    kind = "pcie-fatal" if _has_fatal_bits(found) else row.kind
    return LogEvent(kind, address, text, code, detail, name, port, row.witness)


def _has_fatal_bits(found: Mapping[str, str]) -> bool:
    if not found.get("status"):
        return False
    status, mask, severity = (int(found[name], 16) for name in ("status", "mask", "severity"))
    return bool(status & ~mask & severity)


@lru_cache(maxsize=128)
def _full_address(address: str | None) -> str | None:
    return address and pci_address(address if "." in address else f"{address}.0")


def _sender(found: Mapping[str, str]) -> str | None:
    """Older kernels name it by its id: bus, device and function."""
    if not found.get("id"):
        return _full_address(found.get("sender"))
    domain, number = found["address"].partition(":")[0], int(found["id"], 16)
    return pci_address(f"{domain}:{number >> 8:02x}:{number >> 3 & 31:02x}.{number & 7}")


def _xid_detail(code: int, said: str) -> str | None:
    if code == 154 and (change := _RECOVERY_CHANGE.match(said)):
        return f"{change[1]} to {change[2]}".lower()
    if 144 <= code <= 150 and (severity := _NVLINK_SEVERITY.match(said)):
        return "non-fatal" if severity[1] == "Nonfatal" else severity[1].lower()
    if code == 74 and (registers := _NVLINK_REGISTERS.match(said)):
        bits = int(registers[1], 16)
        return "non-fatal" if bits and not bits & ~_HARMLESS_NVLINK_BITS else None
    return None
