"""What a check is, and the findings that it can make."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable, Generic, Iterable, Iterator, TypeVar

from ..model.facts.device import Accelerator
from ..model.facts.gpu import Gpu
from ..model.readings.node import Reading
from ..model.verdict import EVERY_ASPECT, PASS_WORDING, Action, Entity, Finding
from .expect import Expect

Limits = TypeVar("Limits")


@dataclass(frozen=True)
class NoLimits:
    """For a check without thresholds."""


@dataclass(frozen=True)
class Check(Generic[Limits]):
    """``judge`` is pure. It gives a finding for each device that it looked at, and none at all counts as unknown.

    A fault is held until a later round gives a good finding of the same aspect: see ``health/history.py``.
    """

    name: str
    healthy: str  # the message when it passes
    judge: Callable[[Reading, Expect, Limits], Iterable[Finding]]
    limits: Limits  # a frozen dataclass of ``setting`` fields
    needs: tuple[str, ...]  # the fields of the reading that it uses
    enforcing: bool = False  # by default
    waits_for_links: bool = False  # just after boot, its faults are unknown
    criteria: Callable[[Expect], object] = lambda expect: expect  # when its ``repr`` changes, known faults end


def passed(entity: Entity | None = None) -> Finding:
    return Finding("pass", entity=entity)


def if_passing(message: str) -> Finding:
    """Replaces the check's usual message, where that would claim more than was read."""
    return Finding("pass", message, aspect=PASS_WORDING, only_clears=True)


def skipped(reason: str, entity: Entity | None = None) -> Finding:
    return Finding("skipped", reason, entity=entity)


def unknown(reason: str, entity: Entity | None = None) -> Finding:
    return Finding("unknown", reason, entity=entity)


def warning(message: str, action: Action = "watch", entity: Entity | None = None, code: str | None = None) -> Finding:
    return Finding("warn", message, action, entity, code)


def fault(message: str, action: Action, entity: Entity | None = None, code: str | None = None) -> Finding:
    return Finding("fault", message, action, entity, code)


def about(aspect: str, finding: Finding) -> Finding:
    return finding._replace(aspect=aspect)


def cleared(entity: Entity | None = None, aspect: str = EVERY_ASPECT) -> Finding:
    """Ends known faults that this round does not find again, and leaves the verdict to the other findings."""
    return Finding("pass", entity=entity, aspect=aspect, only_clears=True)


def fault_if(is_wrong: bool | None, aspect: str, finding: Finding) -> Iterator[Finding]:
    """None means that it could not be read, which neither raises the fault nor clears it."""
    if is_wrong is not None:
        yield about(aspect, finding) if is_wrong else cleared(finding.entity, aspect)


def accelerator(device: Accelerator) -> Entity:
    return Entity("gpu" if isinstance(device, Gpu) else "npu", device.address, serial=device.serial, uuid=device.uuid)
