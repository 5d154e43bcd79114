"""Places that the inventory declares."""

from __future__ import annotations

from ...inputs.variables import Variables
from ...model.source_answer import SourceAnswer
from .survey import Source, Survey


def configure(_variables: Variables) -> Source:
    return _find


def _find(survey: Survey) -> SourceAnswer:
    return SourceAnswer({member.name: member.declared for member in survey.members if any(member.declared)})
