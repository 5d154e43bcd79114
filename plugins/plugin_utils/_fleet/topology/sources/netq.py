"""Switches and NVLink domains from saved replies of NetQ."""

from __future__ import annotations

from functools import partial

from ...inputs.files import read_input
from ...inputs.variables import Variables
from ...model.source_answer import SourceAnswer
from .formats.netq_replies import NetqReplies
from .survey import Source, Survey


def configure(variables: Variables) -> Source | None:
    return partial(_find, variables.netq_files) if variables.netq_files else None


def _find(paths: tuple[str, ...], survey: Survey) -> SourceAnswer:
    replies = NetqReplies()
    for path in paths:
        replies.read(read_input(path), path)
    return replies.wiring.finding(survey, "netq", replies.domains)
