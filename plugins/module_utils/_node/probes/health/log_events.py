"""Recognises the log messages that checks judge.

A job chooses its own name, and the kernel prints it in many messages. So every pattern starts at a message's first
character, and what follows a name is read from the message's end.
"""

from __future__ import annotations

import re
from typing import Callable, Match

from ...base.parsing import pci_address
from ...model.readings.kernel import EventKind, LogEvent
from .log_lines import Line

_LONGEST_TEXT = 300
_SLOT = r"[0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2}"
_ADDRESS = rf"(?P<address>{_SLOT}(?:\.[0-7])?)"
_AMDGPU = rf"amdgpu {_ADDRESS}: (?:amdgpu: )?(?:\{{\d+\}} ?)?"
_MLX5 = rf"mlx5_core {_ADDRESS}:? (?P<name>[\w.@-]+): "
_NETWORKD = r"(?:systemd-networkd(?:\[\d+\])?: )?(?P<name>ib[\w.-]+): "
_SEVERITY = r"(?P<detail>Correct(?:ed|able)|(?:Uncorrect(?:ed|able) \()?(?:Non-)?Fatal)\)?"

# The kernel starts these with a process's name. The driver puts a comma after a name, so none of its lines ends so.
_ABOUT_A_PROCESS = re.compile(
    r"(?:\[\d+\]:? (?:segfault|unhandled|general protection|trap)[^,]*(?:, socket \d+\))?"
    r"| invoked oom-killer[^,]*(?:, order=-?\d+(?:, oom_score_adj=-?\d+)?)?)\Z"
)
# A name has up to 15 characters, and commas may be among them.
_JOB = re.compile(r"pid=[^,]*, (?:name=(?:.{0,15}, |[^,]*(?:, |\Z)))?", re.DOTALL)
_CLIENT = re.compile(r" '.*' \(pid \d+\)", re.DOTALL)
_CUT_SHORT = re.compile(r"(?:NVRM: |nvidia-nvswitch\d+: S)Xid \([PCI:.0-9a-f]*(?:\):? ?\d*)?")
_NVLINK_SEVERITY = re.compile(r".*\b(Fatal|Nonfatal)\b")
_RECOVERY_CHANGE = re.compile(r".* from 0x\w+ \(([\w ]+)\) to 0x\w+ \(([\w ]+)\)\.?\Z")
_NVLINK_REGISTERS = re.compile(r".*\((0x[0-9a-f]+)(?:, 0x0+)*\)\.?\Z")
_HARMLESS_NVLINK_BITS = sum(1 << bit for bit in (0, 1, 20, 23, 30))  # to be ignored, or another error's echo

Reader = Callable[[Match[str]], LogEvent]


def recognise(line: Line) -> LogEvent | None:
    for pattern, read in _ANY_MESSAGE if line.is_kernels else _DAEMONS_MESSAGES:
        match = pattern.match(line.message)
        if match and not _ABOUT_A_PROCESS.search(line.message):
            event = read(match)
            return event._replace(text=" ".join(event.text.split())[:_LONGEST_TEXT], stamp=line.prefix)
    return None


def is_cut_short(line: Line) -> bool:
    return line.is_kernels and bool(_CUT_SHORT.fullmatch(line.message))


def _plain(kind: EventKind, witness: str = "") -> Reader:
    """Takes an event's fields from the groups of the same names."""

    def read(match: Match[str]) -> LogEvent:
        found = match.groupdict()
        return LogEvent(
            kind,
            _full_address(found["address"]) if "address" in found else None,
            match.string,
            code=int(found["code"]) if "code" in found else None,
            detail=(found.get("detail") or "").lower() or None,
            name=found.get("name"),
            port=int(found["port"]) if "port" in found else None,
            witness=witness,
        )

    return read


def _full_address(address: str) -> str:
    return pci_address(address if "." in address else f"{address}.0")


def _xid(match: Match[str]) -> LogEvent:
    code = int(match["code"])
    said = " ".join(_JOB.sub("", match.string[match.end() :], count=1).split())
    kind: EventKind = "gpu-lost" if code == 79 else "xid"
    return LogEvent(kind, _full_address(match["address"]), match[0] + said, code, _xid_detail(code, said))


def _xid_detail(code: int, said: str) -> str | None:
    if code == 154 and (change := _RECOVERY_CHANGE.match(said)):
        return f"{change[1]} to {change[2]}".lower()
    if 144 <= code <= 150 and (severity := _NVLINK_SEVERITY.match(said)):
        return "fatal" if severity[1] == "Fatal" else "non-fatal"
    if code == 74 and (registers := _NVLINK_REGISTERS.match(said)):
        bits = int(registers[1], 16)
        return "non-fatal" if bits and not bits & ~_HARMLESS_NVLINK_BITS else None
    return None


def _api_mismatch(match: Match[str]) -> LogEvent:
    return LogEvent("api-mismatch", text=_CLIENT.sub("", match.string))


def _pcie_error(witness: str) -> Reader:
    """A root port reports on behalf of a device, which older kernels name by its id: bus, device and function."""

    def read(match: Match[str]) -> LogEvent:
        event = _plain("pcie-error", witness)(match)
        found = match.groupdict()
        address = found.get("sender") or match["address"]
        if found.get("id"):
            number = int(found["id"], 16)
            address = f"{address.partition(':')[0]}:{number >> 8:02x}:{number >> 3 & 31:02x}.{number & 7}"
        said = event.detail or "fatal"
        severity = "corrected" if said.startswith("correct") else said.rpartition("(")[2]
        return event._replace(address=_full_address(address), detail=severity)

    return read


_KERNELS: dict[str, Reader] = {
    rf"NVRM: Xid \((?:PCI:)?{_ADDRESS}(?: [^)]{{1,20}})?\): (?P<code>\d{{1,4}}), ?": _xid,
    rf"NVRM: GPU (?:at )?(?:PCI:)?{_ADDRESS}:? (?:GPU )?has fallen off the bus": _plain("gpu-lost"),
    rf"NVRM: The NVIDIA GPU {_ADDRESS}\s.*\sfallen off the bus": _plain("gpu-lost"),
    rf"NVRM: GPU at PCI:{_ADDRESS}: \S+\sNVRM: GPU Board Serial Number: (?P<detail>\d+)": _plain("gpu-serial"),
    rf"NVRM: GPU {_ADDRESS}: GPU serial number is (?P<detail>\d+)": _plain("gpu-serial"),
    r"NVRM: API mismatch: ": _api_mismatch,
    rf"nvidia-nvswitch\d*: SXid \(PCI:{_ADDRESS}\): (?P<code>\d{{1,6}}), (?!Severity |Data )"
    r"(?P<detail>Fatal|Non-fatal)?": _plain("sxid"),
    r"(?:\[[A-Z]+\] \[tid \d+\] )?detected NVSwitch (?P<detail>fatal|non-fatal) error (?P<code>\d{1,6}) "
    rf"on fid \d+ on NVSwitch pci bus id {_ADDRESS}": _plain("sxid", "Fabric Manager"),
    rf"{_AMDGPU}uncorrectable hardware error ?\(\w+\) detected": _plain("amdgpu-uncorrectable"),
    rf"{_AMDGPU}(?:socket: \d+, die: \d+,? )?[1-9]\d* (?:new )?uncorrectable hardware errors detected in (?!total)": (
        _plain("amdgpu-uncorrectable", "block")
    ),
    rf"{_AMDGPU}GPU reset begin": _plain("amdgpu-reset"),
    rf"{_AMDGPU}GPU reset ?\(\d+\) succeeded": _plain("amdgpu-recovered"),
    rf"{_AMDGPU}(?:GPU reset ?\(\d+\) failed|Fatal error during GPU init)": _plain("amdgpu-failed"),
    rf"[\w-]+ {_ADDRESS}: AER: (?:Multiple )?{_SEVERITY} error (?:message )?received"
    rf"(?:(?::| from) (?:id=(?P<id>[0-9a-f]{{4}})|(?P<sender>{_SLOT}\.[0-7])))?": _pcie_error("root port"),
    rf"[\w-]+ {_ADDRESS}: (?:AER: )?PCIe Bus Error: severity={_SEVERITY}": _pcie_error("device"),
    rf"[\w-]+ {_ADDRESS}: DPC: (?:containment event, [^ ]+ )?unmasked uncorrectable error": _pcie_error("containment"),
    rf"{_MLX5}Link down\Z": _plain("link-down", "netdev"),
    rf"{_MLX5}Link up\Z": _plain("link-up", "netdev"),
    rf"{_MLX5}Port: (?P<port>\d{{1,4}}) Link DOWN\Z": _plain("link-down", "port"),
    rf"{_MLX5}Port: (?P<port>\d{{1,4}}) Link ACTIVE\Z": _plain("link-up", "port"),
}
_DAEMONS: dict[str, Reader] = {
    rf"{_NETWORKD}(?i:lost carrier)\Z": _plain("link-down", "carrier"),
    rf"{_NETWORKD}(?i:gained carrier)\Z": _plain("link-up", "carrier"),
    r"wpa_supplicant(?:\[\d+\])?: (?P<name>[\w.-]+): CTRL-EVENT-EAP-FAILURE": _plain("authentication-failed", "802.1X"),
}
_DAEMONS_MESSAGES = [(re.compile(pattern, re.DOTALL | re.ASCII), read) for pattern, read in _DAEMONS.items()]
_ANY_MESSAGE = [(re.compile(pattern, re.DOTALL | re.ASCII), read) for pattern, read in _KERNELS.items()]
_ANY_MESSAGE += _DAEMONS_MESSAGES
