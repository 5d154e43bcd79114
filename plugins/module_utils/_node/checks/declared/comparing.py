"""Compares a node's facts with its declared build. NodeBuild does it on the node, and acceptance on the records."""

from __future__ import annotations

from typing import Iterator

from ...model.facts.node import NodeFacts
from ...model.facts.rdma import RdmaFacts
from ...model.verdict import Status
from ..expect import Expect, Ordered, declared_build
from ..shapes import as_cabled
from .addresses import compare_addresses
from .as_built import AsBuilt, machine_serial
from .comparison import BuildComparison
from .keys import BUILD_KEYS, MEMORY_MARGIN, BuildKey
from .names import ProductNames
from .versions import Versions

_DEVICES = {"gpu": "GPU", "npu": "NPU", "rdma": "RDMA adapter"}


def build_mismatches(facts: NodeFacts, expect: Expect) -> list[BuildComparison]:
    """Each fault, each warning, and each thing that could not be read."""
    return [each for each in compare_build(facts, expect) if each.status not in ("pass", "skipped")]


def compare_build(facts: NodeFacts, expect: Expect) -> Iterator[BuildComparison]:
    """One for each declared key and each device that it is about."""
    declared, rails = declared_build(expect), as_cabled(expect, facts.rdma or RdmaFacts()).rdma
    for key in (key for key in BUILD_KEYS if key.name in declared):
        measured = key.measure(facts, rails)
        for each in measured:
            yield _compared(key, each, declared[key.name], each.device.serial if each.device else machine_serial(facts))
        if not measured:
            ordered, lack = _written(key, declared[key.name]), f"no {_DEVICES[key.name.partition('.')[0]]}"
            message = f"{lack} was found, but {key.name} {ordered} was ordered"
            yield BuildComparison(key.name, "fault", None, machine_serial(facts), lack, ordered, message, "inspect")
    yield from compare_addresses(facts, rails)


def subjects_to_compare(expect: Expect) -> set[str]:
    """The facts that the declared keys need, so that no vendor's tool is run for nothing."""
    keys = declared_build(expect)
    subjects = {"cpu", *(key.partition(".")[0] for key in keys)} - {"machine"}
    return subjects | {"topology" for key in keys if key.startswith("rdma.pcie")}


def _compared(key: BuildKey, built: AsBuilt, wanted: Ordered, serial: str | None) -> BuildComparison:
    ordered = _written(key, wanted)
    if not built.value:
        message = f"{key.what} can't be read" + (f", since {built.why_unread}" if built.why_unread else "")
        return BuildComparison(key.name, "unknown", built.device, serial, None, ordered, message)
    found, status = _written(key, built.value), _status(key, built.value, wanted)
    said = BuildComparison(key.name, status, built.device, serial, found, ordered, f"{key.what} is {found}")
    if status == "unknown":
        return said._replace(message=f"{said.message}, which can't be compared with {ordered}")
    if status == "pass":
        return said
    return said._replace(message=f"{said.message}, but {ordered} was ordered", action=key.action)


def _status(key: BuildKey, found: str | float, wanted: Ordered) -> Status:
    if isinstance(wanted, (Versions, ProductNames)):
        is_allowed = wanted.allow(str(found))
        return "unknown" if is_allowed is None else "pass" if is_allowed else "fault"
    if isinstance(found, str) or isinstance(wanted, tuple):
        raise TypeError(key.name)
    if key.rule == "exactly":
        return "pass" if found == wanted else "fault"
    if key.rule == "at least":
        return "pass" if found >= wanted else "fault"
    # More than was ordered stops no job, but the order or the machine is not what someone thinks.
    return (
        "fault" if found < wanted * (1 - MEMORY_MARGIN) else "warn" if found > wanted * (1 + MEMORY_MARGIN) else "pass"
    )


def _written(key: BuildKey, value: Ordered | str) -> str:
    return key.form.format(f"{round(value, 1):.12g}" if isinstance(value, float) else value)
