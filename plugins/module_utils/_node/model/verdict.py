"""What checks say, and its form as JSON data.

Named tuples, since reading a cached verdict must not pay for importing dataclasses.
"""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

NPD_MESSAGE_BYTES = 512
EVERY_ASPECT = "*"
PASS_WORDING = "wording"  # the aspect of a finding that only words a pass

Status = Literal["pass", "warn", "fault", "unknown", "skipped"]
# Unknown outranks warn and pass: a device that gave no answer may be the broken one.
WORST_FIRST: tuple[Status, ...] = ("fault", "unknown", "warn", "pass", "skipped")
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


def plain_report(report: Report) -> dict[str, Any]:
    checks = {name: _plain_verdict(verdict, report.labels) for name, verdict in report.checks.items()}
    return {**report._asdict(), "node": report.node._asdict(), "checks": checks, "warnings": list(report.warnings)}


def _plain_verdict(verdict: Verdict, labels: dict[str, str]) -> dict[str, Any]:
    entities = [entity._asdict() for entity in verdict.entities]
    plain = {**verdict._asdict(), "entities": entities, "codes": list(verdict.codes)}
    return {**plain, "labels": labels} if verdict.status == "fault" else plain


def restore_report(data: dict[str, Any]) -> Report:
    """Only for data that ``plain_report`` made: nothing is checked."""
    checks = {name: _restore_verdict(verdict) for name, verdict in data["checks"].items()}
    return Report(**data)._replace(node=Identity(**data["node"]), checks=checks, warnings=tuple(data["warnings"]))


def _restore_verdict(data: dict[str, Any]) -> Verdict:
    verdict = Verdict(*(data[name] for name in Verdict._fields))
    return verdict._replace(entities=tuple(Entity(**each) for each in data["entities"]), codes=tuple(data["codes"]))


def restore_finding(data: list[Any]) -> Finding:
    """JSON writes a finding as a list."""
    status, message, action, entity, *rest = data
    return Finding(status, message, action, entity and Entity(*entity), *rest)
