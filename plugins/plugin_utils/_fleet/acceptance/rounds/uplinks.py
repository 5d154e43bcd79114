"""Narrows slow flows across the spine down to a leaf's uplinks, by trying that leaf against good ones."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from .pairing import against
from .pass_mark import PassMark
from .records import Entrant, Flow, Trial

Leaf = str | None

# The switches choose the uplink that a flow takes, so one try may miss the bad one.
_TRIES = 2


class UplinkSearch:
    """``first`` are the trials across the spine, and ``again`` has each later round's."""

    def __init__(
        self, entrants: Mapping[str, Entrant], first: Sequence[Trial], again: Sequence[Sequence[Trial]], mark: PassMark
    ) -> None:
        self._entrants, self._turn = entrants, len(again)
        self.bad = [trial for trial in first if not mark.is_met(trial)]
        suspects = self._fewest_that_explain(self.bad)
        carrying = (leaf for trial in first if mark.is_met(trial) for leaf in self.leaves_of(trial))
        self._good = [leaf for leaf in dict.fromkeys(carrying) if leaf not in suspects]
        self.blamed: dict[Leaf, list[Trial]] = defaultdict(list)
        self.tries: Counter[Leaf] = Counter()
        for trials in again:
            self.tries.update({leaf for trial in trials for leaf in self.leaves_of(trial) if leaf in suspects})
            for trial in (each for each in trials if not mark.is_met(each)):
                for leaf in (each for each in self.leaves_of(trial) if each in suspects):
                    self.blamed[leaf].append(trial)
        self.unexplained = [trial for trial in self.bad if self.blamed.keys().isdisjoint(self.leaves_of(trial))]
        still = {leaf for trial in self.unexplained for leaf in self.leaves_of(trial)}
        self.doubted = [leaf for leaf in suspects if leaf in still]

    def leaves_of(self, trial: Trial) -> tuple[Leaf, Leaf]:
        return self._entrants[trial.client].leaf, self._entrants[trial.server or ""].leaf

    def retests(self, hosts: Mapping[Leaf, Sequence[str]]) -> Iterator[Flow]:
        """``hosts`` are those of each leaf whose adapters are fit."""
        due = sorted((leaf for leaf in self.doubted if self.tries[leaf] < _TRIES), key=self.tries.__getitem__)
        return against([hosts.get(leaf, ()) for leaf in due], [hosts.get(leaf, ()) for leaf in self._good], self._turn)

    def _fewest_that_explain(self, bad: Sequence[Trial]) -> list[Leaf]:
        """Leaves that explain as many flows as each other are all taken."""
        chosen: list[Leaf] = []
        while bad:
            counts = Counter(leaf for trial in bad for leaf in self.leaves_of(trial))
            most = max(counts.values())
            chosen += (leaf for leaf, count in counts.items() if count == most)
            bad = [trial for trial in bad if set(chosen).isdisjoint(self.leaves_of(trial))]
        return chosen
