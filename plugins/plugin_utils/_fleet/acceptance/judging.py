"""What a host's own records hold against it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from ....module_utils._node.checks.declared.comparing import build_mismatches
from ....module_utils._node.checks.expect import Expect, declared_build
from ....module_utils._node.checks.node.build import CHECK as BUILD
from ....module_utils._node.model.facts.node import NodeFacts
from ....module_utils._node.model.verdict import Entity, Status, Verdict
from ..inputs.hostlist import counted
from ..report.insight.outliers import Outlier
from .objection import Gravity, Objection

# A check's mode says whether a node in service is drained. A fault is a fault to the supplier either way.
_GRAVITY: dict[Status, Gravity] = {"fault": "fail", "unknown": "incomplete", "warn": "note"}


def host_objections(host: str, facts: NodeFacts, checks: Mapping[str, Verdict], expect: Expect) -> Iterator[Objection]:
    if expect == Expect() and not declared_build(expect):
        yield Objection("note", BUILD.name, "No rackwise_expect is declared, so no order was compared", (host,))
    elif declared_build(expect) and (BUILD.name not in checks or checks[BUILD.name].status == "skipped"):
        yield Objection("note", BUILD.name, "The check did not run, so the declared build was not compared", (host,))
    for name, verdict in checks.items():
        if gravity := _GRAVITY.get(verdict.status):
            itemized = list(_of_the_build(host, facts, expect, verdict)) if name == BUILD.name else []
            yield from itemized or _of_a_check(host, name, gravity, verdict, facts)


def _of_the_build(host: str, facts: NodeFacts, expect: Expect, verdict: Verdict) -> Iterator[Objection]:
    """A verdict is one line, and the supplier needs each part. One that only warns has had its faults silenced."""
    mismatches = build_mismatches(facts, expect)
    if verdict.status == "warn" or any(each.status == verdict.status for each in mismatches):
        for each in mismatches:
            gravity = "note" if each.status == "fault" != verdict.status else _GRAVITY[each.status]
            serial = each.serial if each.device else None
            yield Objection(gravity, BUILD.name, _sentence(each.message), (host,), _named(each.device), serial)


def _of_a_check(host: str, name: str, gravity: Gravity, verdict: Verdict, facts: NodeFacts) -> Iterator[Objection]:
    """Where all its devices have one message, that is told apart from them, so that hosts share a line of the sheet."""
    devices, separator, rest = verdict.message.partition(": ")
    is_shared = separator and verdict.entities and devices == ", ".join(map(str, verdict.entities))
    guids = {device.address: device.node_guid for device in facts.rdma.devices} if facts.rdma else {}
    for entity in verdict.entities or [None]:
        serial = entity and (entity.serial or entity.uuid or (guids.get(entity.address) if entity.address else None))
        yield Objection(gravity, name, rest if is_shared else verdict.message, (host,), _named(entity), serial or None)


def _sentence(message: str) -> str:
    return f"{message[:1].upper()}{message[1:]}."


def _named(entity: Entity | None) -> str | None:
    return str(entity._replace(serial=None)) if entity else None


def outlier_notes(outliers: Iterable[Outlier]) -> Iterator[Objection]:
    """A vote shows that hosts differ, and not which of them is wrong."""
    for each in outliers:
        message = f"{each.what} is {each.value}, and {each.usual} on {counted(each.peers, 'like host')}"
        yield Objection("note", "Outlier", message, (each.host,), ", ".join(each.devices) or None)
