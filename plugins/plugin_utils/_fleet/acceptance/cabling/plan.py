"""What the cabling should be."""

from __future__ import annotations

from typing import NamedTuple

from ...inputs.variables import Variables


class CablingPlan(NamedTuple):
    files: tuple[str, ...] = ()


def read_plan(variables: Variables) -> CablingPlan:
    """Without files the plan is empty, and the audit has nothing to say."""
    return CablingPlan(variables.cabling_plan_files)
