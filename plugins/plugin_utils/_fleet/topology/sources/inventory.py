"""Places that the inventory declares."""

from __future__ import annotations

from ...inputs.variables import Variables
from .finding import Finding, Source, Survey


def configure(_variables: Variables) -> Source:
    return _find


def _find(survey: Survey) -> Finding:
    return Finding({member.name: member.declared for member in survey.members if any(member.declared)})
