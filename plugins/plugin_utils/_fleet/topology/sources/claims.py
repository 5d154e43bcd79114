"""Joins what files say about names to the inventory's hosts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from .....module_utils._node.base.errors import RackwiseError
from ...inputs.hostlist import abridge
from ...model.host_index import HostIndex
from ...model.placement import Placement
from ...model.source_answer import SourceAnswer


class PlaceClaim(NamedTuple):
    names: tuple[str, ...]  # of one host, the surest first
    placement: Placement
    where: str


def join_claims(
    claims: Iterable[PlaceClaim], index: HostIndex, source: str, strangers: Iterable[str] = ()
) -> SourceAnswer:
    """Claims on one host add up, and may not contradict each other. ``strangers`` are reported with the unmatched."""
    said: dict[str, dict[str, tuple[Any, str]]] = {}
    unmatched = set(strangers)
    for claim in claims:
        host = next(filter(None, map(index.by_name, claim.names)), None)
        if host is None:
            unmatched.add(claim.names[-1])
            continue
        for field, value in zip(Placement._fields, claim.placement, strict=True):
            if value:
                first, where = said.setdefault(host, {}).setdefault(field, (value, claim.where))
                if first != value:
                    raise RackwiseError(f"{claim.where}: the {field} of {host} is {value!r}, but {first!r} in {where}")
    placements = {host: Placement(**{key: value for key, (value, __) in each.items()}) for host, each in said.items()}
    note = f"The source {source} has names that match no host, or several: {abridge(unmatched)}."
    return SourceAnswer(placements, notes=(note,) if unmatched else ())
