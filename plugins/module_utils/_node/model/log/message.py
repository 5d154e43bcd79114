"""What a row of the table of log messages is, and how each kind of device starts its messages."""

from __future__ import annotations

from typing import Mapping, NamedTuple

from ..verdict import Action, EntityKind, Status

SLOT = r"[0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2}"
ADDRESS = rf"(?P<address>{SLOT}(?:\.[0-7])?)"


class Meaning(NamedTuple):
    status: Status
    action: Action
    words: str


class Device(NamedTuple):
    kind: EntityKind
    start: str  # a pattern for what its driver puts before every message
    is_kernels: bool = True  # or else a daemon tells of it


class LogRow(NamedTuple):
    """A job chooses its own name, and the kernel prints it in many messages. So a pattern follows the device's start
    at once, and never skips text in which a name could stand.

    The groups ``address``, ``code``, ``detail``, ``name`` and ``port`` fill the event's fields of those names.
    ``sender``, or ``id`` in older kernels, is the device on whose behalf a PCIe port speaks. With AER's registers
    ``status``, ``mask`` and ``severity``, their bits say whether the error is fatal.
    """

    kind: str  # names the event. Rows that tell of the same event share it, and its meanings
    device: Device
    pattern: str
    source: str  # the file that prints it: under Linux's drivers/, or else after its project's name
    meanings: Mapping[str, Meaning | None]  # by check. None where the check weighs a number or a rate itself
    witness: str = ""  # tells apart the lines that one occurrence prints, so that it counts once
    ends: tuple[str, ...] = ()  # the kinds of earlier events on its device that are over with it


NVIDIA = Device("gpu", "NVRM: ")
NVSWITCH = Device("nvswitch", r"nvidia-nvswitch\d*: ")
FABRIC_MANAGER = Device("nvswitch", r"(?:\[[A-Z]+\] \[tid \d+\] )?detected NVSwitch ")
AMDGPU = Device("gpu", rf"amdgpu {ADDRESS}: (?:amdgpu: )?(?:\[drm\] )?(?:\*ERROR\* )?(?:\{{\d+\}} ?)?")
PCI = Device("pci", rf"[\w.-]+ {ADDRESS}(?::pcie[0-9a-f]+)?: (?:(?:AER|DPC|EDR|pciehp):? +)?")
FIRMWARE = Device("pci", r"\{\d+\}\[Hardware Error\]: +")
LAST_BOOT = Device("pci", r"\[Hardware Error\]: +")  # a record from the BERT table has no number in braces
NVME = Device("pci", r"nvme nvme\d+: ")
MLX5 = Device("nic", rf"mlx5_core {ADDRESS}: (?:\S+:\d+:(?:\(pid \d+\):)? )?")
MLX5_PORT = Device("nic", rf"mlx5_core {ADDRESS}:? (?P<name>[\w.@-]+): ")
MLX5_PROBE = Device("nic", rf"mlx5_core: probe of {ADDRESS} ")
MLX5_WATCHDOG = Device("nic", r"NETDEV WATCHDOG: (?P<name>[\w.@-]+) \(mlx5_core\): ")
BNXT_PORT = Device("nic", rf"bnxt_en {ADDRESS} (?P<name>[\w.@-]+): ")
NETWORKD = Device("nic", r"(?:systemd-networkd(?:\[\d+\])?: )?(?P<name>ib[\w.-]+): ", is_kernels=False)
SUPPLICANT = Device("nic", r"wpa_supplicant(?:\[\d+\])?: (?P<name>[\w.-]+): ", is_kernels=False)
