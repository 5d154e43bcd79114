"""A fabric whose upper switches are down is seen in pieces. It keeps the tiers that joined them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace

from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...model.source_answer import SourceAnswer
from .survey import Survey

Tiers = tuple[str, ...]


def with_lost_tiers(found: SourceAnswer, survey: Survey) -> SourceAnswer:
    """A tier that has gone without parting any hosts is believed to be gone."""
    seen = {host: place.fabric for host, place in found.placements.items() if place.fabric}
    tops = {path[-1] for path in seen.values()}
    members = {member.name for member in survey.members}
    known = {host: place.fabric for host, place in survey.previous.items() if place.fabric and host in members}
    above = _former_tiers_above(tops, known.values())
    pieces = Counter((top, *above.get(top, ()))[-1] for top in tops)  # by the root that they had
    # A piece that is not seen counts only if its hosts keep their places, or the next run would not know of it.
    pieces.update({path[-1] for host, path in known.items() if host in found.undecided and tops.isdisjoint(path)})
    lost = {top: tiers for top, tiers in above.items() if pieces[tiers[-1]] > 1}
    if not lost:
        return found
    held = {
        host: found.placements[host]._replace(fabric=path + lost[path[-1]])
        for host, path in seen.items()
        if path[-1] in lost
    }
    note = (
        f"The fabric is seen in pieces, as when its upper switches are down, so these hosts keep the tiers above "
        f"them: {abridge(held)}. If it has been split for good, name them in {PREFIX}topology_forget."
    )
    return replace(found, placements={**found.placements, **held}, notes=(*found.notes, note))


def _former_tiers_above(tops: Set[str], paths: Iterable[Tiers]) -> Mapping[str, Tiers]:
    votes: defaultdict[str, Counter[Tiers]] = defaultdict(Counter)
    for path, count in sorted(Counter(paths).items()):
        for tier, name in enumerate(path, 1):
            if name in tops:
                votes[name][path[tier:]] += count
    return {top: tiers for top, counts in votes.items() if (tiers := counts.most_common(1)[0][0])}
