"""The state of each GPU, its NVLinks and its services. None means that a value could not be read."""

from __future__ import annotations

from typing import Literal, Mapping, NamedTuple

SmiTrouble = Literal["slow", "hung", "mismatch", "no-driver", "no-devices"]
DcgmCause = Literal["link-down", "fabric", "imex", "mild", "other"]


class BusLink(NamedTuple):
    answers: bool | None = None  # to a read of its configuration space
    width: int | None = None
    max_width: int | None = None
    slot_width: int | None = None  # the most that the port above it offers
    is_powered_down: bool = False  # and so silent
    is_resting: bool = False  # at a width that its driver chooses to save power


class Ecc(NamedTuple):
    """Uncorrectable errors, with a count for each kind of memory."""

    enabled: bool | None = None
    volatile: tuple[int | None, ...] = ()  # since the driver was loaded
    aggregate: tuple[int | None, ...] = ()
    sram_worn_out: bool | None = None
    is_wear_garbled: bool = False  # the driver says something of it, other than yes, no or N/A
    is_kept_back: bool = False  # the counts of its main memory, as they can be under MIG and from a vGPU guest


class Repairs(NamedTuple):
    """Ampere and later remap rows of bad memory, and earlier GPUs retire its pages."""

    rows_pending: bool | None = None
    rows_failed: bool | None = None
    rows_uncorrectable: int | None = None
    pages_pending: bool | None = None
    pages_retired: int = 0
    spare_part_pending: bool | None = None
    banks_pending: bool | None = None
    unrepairable: bool | None = None


class Fabric(NamedTuple):
    """In the driver's words."""

    state: str
    status: str
    summary: str | None = None
    bandwidth: str | None = None
    is_route_unhealthy: bool = False  # drivers before 580 give no summary


class Slowdown(NamedTuple):
    hardware: bool | None = None
    hardware_thermal: bool | None = None
    power_brake: bool | None = None
    software_thermal: bool | None = None
    idle: bool | None = None


class NvidiaHealth(NamedTuple):
    ecc: Ecc = Ecc()
    repairs: Repairs = Repairs()
    slowdown: Slowdown = Slowdown()
    fabric: Fabric | None = None  # None without an NVLink fabric
    width: int | None = None
    max_width: int | None = None
    is_chip_to_chip: bool = False  # joined to its processor by NVLink
    failed_fields: tuple[str, ...] = ()


class AmdHealth(NamedTuple):
    uncorrectable: tuple[int | None, ...] = ()  # for each block that counts errors
    deferred: int = 0
    bad_pages: tuple[str | None, ...] | None = None  # each page's flag; None if the GPU keeps no list
    overheated: tuple[bool | None, ...] = ()  # for each sensor that has a limit


class GpuHealth(NamedTuple):
    """The mappings are by PCI address."""

    smi_problem: str | None = None  # why nvidia-smi described no GPU or was slow, to follow its name
    smi_trouble: SmiTrouble | None = None  # where the cause is known
    lost: tuple[str, ...] = ()
    set_aside: Mapping[str, str] = {}  # why a GPU is not this host's to compute on
    withheld: Mapping[str, str] = {}  # of those, the ones that no guest has either, each with what is said of it
    is_between_drivers: bool = False  # as in an upgrade
    links: Mapping[str, BusLink] = {}
    nvidia: Mapping[str, NvidiaHealth] = {}
    amd: Mapping[str, AmdHealth] = {}
    recovery_action: Mapping[str, str] = {}  # the NVIDIA driver's words: "None" when it is well


class GpuLinks(NamedTuple):
    gpu_index: int
    product: str
    uuid: str
    speeds: Mapping[int, float | None] = {}  # GB/s by link number: 0 if it is inactive, None if it is asleep
    all_inactive: bool = False  # the tool then lists none
    is_whole: bool = True

    @property
    def active(self) -> int:
        """A link that sleeps to save power is up, and wakes for traffic."""
        return sum(speed != 0 for speed in self.speeds.values())


class NvLinks(NamedTuple):
    gpus: tuple[GpuLinks, ...] = ()
    problem: str | None = None  # to follow the tool's name
    trouble: SmiTrouble | None = None


class DcgmIncident(NamedTuple):
    is_failure: bool  # else a warning
    text: str
    gpu_index: int | None = None
    causes: tuple[DcgmCause, ...] = ("other",)  # DCGM joins all of a system's messages, under the worst result


class Dcgm(NamedTuple):
    """What DCGM's health watches have seen."""

    incidents: tuple[DcgmIncident, ...] = ()
    unused: str | None = None  # why DCGM watches nothing here
    problem: str | None = None
    is_unresponsive: bool = False


class Service(NamedTuple):
    is_running: bool | None = None  # None where it has no unit and is not seen
    problem: str | None = None


class Imex(NamedTuple):
    """The service that shares GPU memory between the nodes of an NVLink domain."""

    is_running: bool | None = None
    state: str | None = None
    problem: str | None = None
    is_outside_unit: bool = False  # as in a container
