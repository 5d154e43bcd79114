"""Compares the cabling plan with what InfiniBand or LLDP measured."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ...inputs.variables import Variables
from ...model.members import Member
from ...state.folder import State
from ...state.run_notes import RunNotes
from ..objection import Objection
from .plan import CablingPlan


def audit_cabling(
    plan: CablingPlan,
    members: Sequence[Member],
    hosts: Collection[str],
    variables: Variables,
    state: State,
    notes: RunNotes,
) -> list[Objection]:
    """``notes`` tell which scans this run made. A remark on the plan itself is a note with no hosts."""
    return [Objection("incomplete", "Cabling", "The plan was not compared.", tuple(hosts))] if plan.files else []
