"""Switch tiers from ibnetdiscover: output that the user saved, and the scans in the state folder."""

from __future__ import annotations

from collections.abc import Sequence

from ...inputs.files import read_input
from ...inputs.hostlist import abridge
from ...model.placement import Placement, Placements
from ...model.source_answer import SourceAnswer
from ...model.subnet import combine
from ...state.scans import load_scans
from ..fabric.adapters import place_adapters
from ..fabric.ibnetdiscover import parse_ibnetdiscover
from .survey import Survey


def find(paths: Sequence[str], survey: Survey) -> SourceAnswer:
    saved = {path: parse_ibnetdiscover(read_input(path), path) for path in paths}
    subnets = [*saved.values(), *load_scans(survey.state).values()]
    if not subnets:
        return SourceAnswer()
    tiers = place_adapters(combine(subnets), survey.index, survey.previous, survey.records)
    notes = [f"{path} shows no switch, and places no host." for path, subnet in saved.items() if not subnet.switches]
    members = {member.name for member in survey.members}
    known = {host: place for host, place in survey.previous.items() if host in members}
    if absent := known.keys() - tiers.placements.keys():
        notes.append(f"These hosts are not on InfiniBand now, and keep their last switches: {abridge(absent)}")
    placements = _with_lost_tiers(tiers.placements, known) if 2 * len(absent) > len(known) else tiers.placements
    return SourceAnswer(placements, members - placements.keys(), (*notes, *tiers.notes), tiers.wiring)


def _with_lost_tiers(placements: Placements, known: Placements) -> dict[str, Placement]:
    """A dump that lacks most hosts may come from a part that is cut off, and lack the tiers above it too."""
    return {
        host: known[host] if host in known and known[host].fabric[: len(place.fabric)] == place.fabric else place
        for host, place in placements.items()
    }
