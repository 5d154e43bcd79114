"""What one pass leaves for the next of the same boot: the probes' memory, and the faults that are known."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Sequence

from ..model.plain import restore_finding
from ..model.readings.memory import Memory
from ..model.verdict import EVERY_ASPECT, Entity, Finding

_HELD = " (no good reading since)"


@dataclass
class History:
    boot: list[str | None]  # the root and its boot id
    memory: Memory = field(default_factory=dict)
    # By check: the criteria that it was judged by, and the faults.
    faults: dict[str, tuple[str, list[Finding]]] = field(default_factory=dict)

    def with_known_faults(self, check: str, criteria: str, findings: Sequence[Finding]) -> list[Finding]:
        """A known fault lasts until a good reading, unless it was judged by other criteria."""
        judged_by, known = self.faults.pop(check, (criteria, []))
        held = [held_fault(each) for each in known if judged_by == criteria and _is_unanswered(each, findings)]
        if faults := [each for each in (*findings, *held) if each.status == "fault"]:
            self.faults[check] = criteria, faults
        return [*findings, *held]


def restore_history(data: Any, boot: list[str | None]) -> History:
    if data is None or data["boot"] != boot:
        return History(boot)
    faults = {name: (criteria, list(map(restore_finding, known))) for name, (criteria, known) in data["faults"].items()}
    return History(boot, data["memory"], faults)


def held_message(message: str) -> str:
    return message if message.endswith(_HELD) else message + _HELD


def held_fault(fault: Finding) -> Finding:
    return fault._replace(message=held_message(fault.message))


def _is_unanswered(fault: Finding, findings: Sequence[Finding]) -> bool:
    """Only findings of its aspect have a say: its device's own, or else those of the whole node."""
    alike = [each for each in findings if each.aspect in (fault.aspect, EVERY_ASPECT)]
    if fault.entity:
        own = [each for each in alike if _device(each.entity) == _device(fault.entity)]
        alike = own or [each for each in alike if each.entity is None]
    else:  # it may lie with any device that is faulty or silent now, and no single device clears it
        alike = [each for each in alike if not (each.entity and each.only_clears)]
    said = {each.status for each in alike}
    return "fault" not in said and ("unknown" in said or said <= {"skipped"})


def _device(entity: Entity | None) -> object:
    return entity and (entity.address or entity.name, entity.port)
