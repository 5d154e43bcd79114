"""What one round leaves for the next of the same boot: the probes' memory, and the faults that are known."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Sequence

from ..model.readings.clock import Memory
from ..model.verdict import Finding, restore_finding
from .known_faults import held_fault, latest_status


@dataclass
class History:
    boot: list[str | None]  # the root and its boot id
    memory: Memory = field(default_factory=dict)
    # By check: the criteria that it was judged by, and the faults.
    faults: dict[str, tuple[str, list[Finding]]] = field(default_factory=dict)

    def with_known_faults(self, check: str, criteria: str, findings: Sequence[Finding]) -> list[Finding]:
        """Faults that were judged by other criteria are forgotten."""
        judged_by, known = self.faults.pop(check, (criteria, []))
        comparable = known if judged_by == criteria else []
        held = [fault for each in comparable if (fault := held_fault(each, latest_status(each, findings)))]
        if faults := [each for each in (*findings, *held) if each.status == "fault"]:
            self.faults[check] = criteria, faults
        return [*findings, *held]


def restore_history(data: Any, boot: list[str | None]) -> History:
    if data is None or data["boot"] != boot:
        return History(boot)
    faults = {name: (criteria, list(map(restore_finding, known))) for name, (criteria, known) in data["faults"].items()}
    return History(boot, data["memory"], faults)
