"""Places that the inventory declares."""

from __future__ import annotations

from ...model.source_answer import SourceAnswer
from .survey import Survey


def find(survey: Survey) -> SourceAnswer:
    return SourceAnswer({member.name: member.declared for member in survey.members if any(member.declared)})
