"""Places from saved replies of OCI's compute-host API."""

from __future__ import annotations

from functools import partial

from ...inputs.files import read_input
from ...inputs.variables import Variables
from ...model.source_answer import SourceAnswer
from .claims import PlaceClaim, join_claims
from .formats.oci_replies import parse_compute_hosts
from .survey import Source, Survey


def configure(variables: Variables) -> Source | None:
    return partial(_find, variables.oci_files) if variables.oci_files else None


def _find(paths: tuple[str, ...], survey: Survey) -> SourceAnswer:
    claims = [claim for path in paths for claim in parse_compute_hosts(read_input(path), path)]
    # Display names are not unique. One must not claim a host that its instance id has already found.
    known = {host for claim in claims if len(claim.names) > 1 and (host := survey.index.by_name(claim.names[0]))}

    def surest(claim: PlaceClaim) -> PlaceClaim:
        is_taken = survey.index.by_name(claim.names[-1]) in known
        return claim._replace(names=claim.names[:1]) if is_taken else claim

    return join_claims(map(surest, claims), survey.index, "oci")
