"""Places from topograph's model files."""

from __future__ import annotations

from functools import partial

from ...inputs.files import read_input
from ...inputs.variables import Variables
from ...model.source_answer import SourceAnswer
from .claims import join_claims
from .formats.model_yaml import parse_model
from .survey import Source, Survey


def configure(variables: Variables) -> Source | None:
    return partial(_find, variables.model_files) if variables.model_files else None


def _find(paths: tuple[str, ...], survey: Survey) -> SourceAnswer:
    return join_claims(
        (claim for path in paths for claim in parse_model(read_input(path), path)), survey.index, "model"
    )
