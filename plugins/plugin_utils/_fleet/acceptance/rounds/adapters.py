"""Narrows a rail's slow flows down to adapters, by trying each of their ends with one that is known to be good.

Sending and receiving are judged apart, since a link can be bad one way only.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from .pass_mark import PassMark
from .records import Entrant, Flow, Trial


class FlowEnd(NamedTuple):
    host: str
    sends: bool


def ends_of(trial: Trial) -> tuple[FlowEnd, FlowEnd]:
    return FlowEnd(trial.client, True), FlowEnd(trial.server or "", False)


class AdapterSearch:
    """``first`` are the trials within leaves, and ``again`` those that followed. ``gone`` hosts have dropped out."""

    def __init__(
        self,
        entrants: Mapping[str, Entrant],
        first: Sequence[Trial],
        again: Sequence[Trial],
        mark: PassMark,
        gone: Set[str],
    ) -> None:
        self._entrants = entrants
        self.bad = [trial for trial in (*first, *again) if not mark.is_met(trial)]
        self._good = {end for trial in (*first, *again) if mark.is_met(trial) for end in ends_of(trial)}
        self.blamed: dict[FlowEnd, Trial] = {}
        for trial in again:
            unproven = [end for end in ends_of(trial) if end not in self._good]
            if len(unproven) == 1 and gone.isdisjoint(trial.hosts):
                self.blamed[unproven[0]] = trial
        self._gone = gone
        self.doubted: dict[FlowEnd, list[Trial]] = defaultdict(list)  # neither proven nor blamed, with their bad trials
        for trial in self.bad:
            for end in ends_of(trial):
                if not (end in self._good or end in self.blamed or end.host in gone):
                    self.doubted[end].append(trial)
        self.unfit = {*gone, *(end.host for end in (*self.blamed, *self.doubted))}

    def is_explained(self, trial: Trial) -> bool:
        return any(end in self.blamed or end.host in self._gone for end in ends_of(trial))

    def retests(self) -> Iterator[Flow]:
        """An end that only ever met a bad partner is likely good, and serves where there is no better."""
        likely = [end for end, trials in self.doubted.items() if all(map(self.is_explained, trials))]
        proven = sorted(end for end in self._good if end.host not in self._gone)
        free = dict.fromkeys([*sorted(proven, key=lambda end: end.host in self.unfit), *likely])
        taken: set[FlowEnd] = set()
        for end in self.doubted:
            if end not in taken and (partner := self._partner(end, free, likely)):
                taken.add(partner)
                for each in (end, partner):
                    free.pop(each, None)
                yield Flow(end.host, partner.host) if end.sends else Flow(partner.host, end.host)

    def _partner(self, end: FlowEnd, free: Mapping[FlowEnd, None], likely: Sequence[FlowEnd]) -> FlowEnd | None:
        """One on the same leaf keeps the uplinks out of it."""
        leaf = self._entrants[end.host].leaf
        fitting = [each for each in free if each.sends != end.sends and each.host != end.host]
        return min(fitting, key=lambda each: (each in likely, self._entrants[each.host].leaf != leaf), default=None)
