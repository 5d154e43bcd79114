"""The state of each GPU, its NVLinks and its services. None means that a value could not be read."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

SmiTrouble = Literal["hung", "mismatch", "no-driver", "no-devices"]


@dataclass(frozen=True)
class BusLink:
    answers: bool | None = None  # to a read of its configuration space
    width: int | None = None
    max_width: int | None = None
    slot_width: int | None = None  # the most that the port above it offers


@dataclass(frozen=True)
class Ecc:
    """Uncorrectable errors, with a count for each kind of memory."""

    enabled: bool | None = None
    volatile: tuple[int | None, ...] = ()  # since the driver was loaded
    aggregate: tuple[int | None, ...] = ()
    sram_worn_out: bool | None = None
    is_wear_garbled: bool = False  # the driver says something of it, other than yes, no or N/A


@dataclass(frozen=True)
class Repairs:
    """Ampere and later remap rows of bad memory, and earlier GPUs retire its pages."""

    rows_pending: bool | None = None
    rows_failed: bool | None = None
    rows_uncorrectable: int | None = None
    pages_pending: bool | None = None
    pages_retired: int = 0
    spare_part_pending: bool | None = None
    unrepairable: bool | None = None


@dataclass(frozen=True)
class Fabric:
    """In the driver's words."""

    state: str
    status: str
    summary: str | None = None
    bandwidth: str | None = None


@dataclass(frozen=True)
class Slowdown:
    hardware: bool | None = None
    hardware_thermal: bool | None = None
    power_brake: bool | None = None
    software_thermal: bool | None = None


@dataclass(frozen=True)
class NvidiaHealth:
    ecc: Ecc = Ecc()
    repairs: Repairs = Repairs()
    slowdown: Slowdown = Slowdown()
    fabric: Fabric | None = None  # None without an NVLink fabric
    width: int | None = None
    max_width: int | None = None
    is_chip_to_chip: bool = False  # joined to its processor by NVLink
    failed_fields: tuple[str, ...] = ()


@dataclass(frozen=True)
class AmdHealth:
    uncorrectable: tuple[int | None, ...] = ()  # for each block that counts errors
    deferred: int = 0
    bad_pages: tuple[str | None, ...] | None = None  # each page's flag; None if the GPU keeps no list
    overheated: tuple[bool | None, ...] = ()  # for each sensor that has a limit


@dataclass(frozen=True)
class GpuHealth:
    """The mappings are by PCI address."""

    smi_problem: str | None = None  # why nvidia-smi described no GPU, to follow its name
    smi_trouble: SmiTrouble | None = None  # where the cause is known
    lost: tuple[str, ...] = ()
    set_aside: dict[str, str] = field(default_factory=dict)  # why a GPU is not this host's to compute on
    links: dict[str, BusLink] = field(default_factory=dict)
    nvidia: dict[str, NvidiaHealth] = field(default_factory=dict)
    amd: dict[str, AmdHealth] = field(default_factory=dict)
    recovery_action: dict[str, str] = field(default_factory=dict)  # the NVIDIA driver's words: "None" when it is well


@dataclass(frozen=True)
class GpuLinks:
    index: int
    product: str
    uuid: str
    speeds: dict[int, float] = field(default_factory=dict)  # GB/s by link number, 0 for an inactive link
    all_inactive: bool = False  # the tool then lists none
    is_whole: bool = True


@dataclass(frozen=True)
class NvLinks:
    gpus: tuple[GpuLinks, ...] = ()
    problem: str | None = None  # to follow the tool's name
    has_hung: bool = False


@dataclass(frozen=True)
class DcgmIncident:
    is_failure: bool  # else a warning
    text: str
    gpu_index: int | None = None


@dataclass(frozen=True)
class Dcgm:
    """What DCGM's health watches have seen."""

    incidents: tuple[DcgmIncident, ...] = ()
    unused: str | None = None  # why DCGM watches nothing here
    problem: str | None = None
    has_hung: bool = False


@dataclass(frozen=True)
class Imex:
    """The service that shares GPU memory between the nodes of an NVLink domain."""

    is_running: bool | None = None
    state: str | None = None
    problem: str | None = None
