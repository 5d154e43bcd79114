"""What the kernel and its neighbours logged in this boot, of the lines that we recognise."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

EventKind = Literal[
    "xid",
    "sxid",
    "gpu-lost",
    "api-mismatch",
    "amdgpu-uncorrectable",
    "amdgpu-failed",
    "pcie-error",
    "link-down",
]


@dataclass(frozen=True)
class LogEvent:
    kind: EventKind
    address: str | None = None  # a full PCI address
    text: str = ""  # the line, without any job's name


@dataclass(frozen=True)
class KernelLog:
    events: tuple[LogEvent, ...] = ()
    problem: str | None = None  # why the kernel's log could not be read
