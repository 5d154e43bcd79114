"""Switch tiers from ibnetdiscover: output that the user saved, and the scans in the state folder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...inputs.files import read_input
from ...inputs.hostlist import abridge
from ...model.source_answer import SourceAnswer
from ...model.subnet import combine
from ...state.scans import load_scans
from ..fabric.adapters import place_adapters
from ..fabric.ibnetdiscover import parse_ibnetdiscover
from .outages import with_lost_tiers
from .survey import Survey


def find(paths: Sequence[str], survey: Survey) -> SourceAnswer:
    saved = {path: parse_ibnetdiscover(read_input(path), path) for path in paths}
    subnets = [*saved.values(), *load_scans(survey.state).values()]
    if not subnets:
        return SourceAnswer()
    tiers = place_adapters(combine(subnets), survey.index, survey.previous, survey.records)
    notes = [f"{path} shows no switch, and places no host." for path, subnet in saved.items() if not subnet.switches]
    members = {member.name for member in survey.members}
    undecided = members - tiers.placements.keys()
    if absent := undecided & survey.previous.keys():
        notes.append(f"These hosts are not on InfiniBand now, and keep their last switches: {abridge(absent)}")
    return with_lost_tiers(replace(tiers, undecided=undecided, notes=(*notes, *tiers.notes)), survey)
