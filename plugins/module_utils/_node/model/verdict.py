"""What checks say. Named tuples, since reading a cached verdict must not pay for importing dataclasses."""

from __future__ import annotations

from typing import Literal, NamedTuple

NPD_MESSAGE_BYTES = 512
EVERY_ASPECT = "*"

Status = Literal["pass", "warn", "fault", "unknown", "skipped"]
Mode = Literal["off", "report-only", "enforcing"]
EntityKind = Literal["gpu", "npu", "nic", "nvswitch", "pci"]
# From the mildest to the most drastic.
Action = Literal[
    "none", "watch", "restart-job", "reconfigure", "fix-software", "check-link", "inspect", "reset", "reboot", "replace"
]


class Entity(NamedTuple):
    """A device. Its address identifies it, since a name can change with a reboot."""

    kind: EntityKind
    address: str | None = None
    name: str | None = None
    port: int | None = None
    serial: str | None = None
    uuid: str | None = None

    def __str__(self) -> str:
        words = (
            {"nvswitch": "NVSwitch", "pci": "PCI device"}.get(self.kind, self.kind.upper()),
            self.name,
            self.address,
        )
        port = f" port {self.port}" if self.port and self.port > 1 else ""
        return " ".join(filter(None, words)) + port + (f" (serial {self.serial})" if self.serial else "")


class Finding(NamedTuple):
    """One thing that a check saw, on one device or on the node. The message leaves the device out."""

    status: Status
    message: str = ""
    action: Action = "none"
    entity: Entity | None = None
    code: str | None = None  # the vendor's own, such as an Xid's number
    aspect: str = ""  # what was read, where a check reads several things that can fail apart
    only_clears: bool = False  # it ends a known fault, and has no part in the verdict


class Verdict(NamedTuple):
    """A check's findings, summed up. The message is one printable line."""

    status: Status
    message: str
    action: Action = "none"
    entities: tuple[Entity, ...] = ()
    codes: tuple[str, ...] = ()
    mode: Mode = "report-only"
    since: str | None = None  # when it took this status

    @property
    def is_enforced_fault(self) -> bool:
        return self.status == "fault" and self.mode == "enforcing"


class Identity(NamedTuple):
    """What a support ticket asks for."""

    name: str | None = None
    boot_id: str | None = None
    serial: str | None = None
    provider: str | None = None
    instance_id: str | None = None


class Report(NamedTuple):
    """One round. Checks that are off are in it as skipped."""

    time: float
    duration: float
    interval: float
    node: Identity
    labels: dict[str, str]  # which every fault carries
    checks: dict[str, Verdict]
    warnings: tuple[str, ...] = ()
