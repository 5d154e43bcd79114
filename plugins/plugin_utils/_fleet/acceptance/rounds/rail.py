"""One rail in a test on two nodes: what its rounds have shown, and which round comes next."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set

from .....module_utils._node.base.ordering import grouped
from . import pairing
from .adapters import AdapterSearch
from .pass_mark import pass_mark_of
from .records import Entrant, Flow, Round, Stage, Trial
from .uplinks import Leaf, UplinkSearch

_MOST_RETESTS = 4  # rounds of each kind. One fault takes one or two


class Rail:
    """``rounds`` are those of all the rails that share its standard, which are its peers."""

    def __init__(self, entrants: Sequence[Entrant], rounds: Sequence[Round], gone: Set[str]) -> None:
        self.entrants = {each.host: each for each in entrants}
        self.standard, self.number = entrants[0].standard, entrants[0].rail
        self.rounds, self.gone = [each for each in rounds if each.rail == self.number], gone
        # A fabric may have less bandwidth across the spine by design, so those flows are peers only of each other.
        self.near_mark, self.far_mark = (
            pass_mark_of(self.standard, (trial for each in rounds if each.stage == stage for trial in each.trials))
            for stage in ("within", "across")
        )
        self.adapters = AdapterSearch(
            self.entrants, self.trials("within"), self.trials("adapters"), self.near_mark, gone
        )
        again = [self._between_present(each.trials) for each in self.rounds if each.stage == "uplinks"]
        self.uplinks = UplinkSearch(self.entrants, self._between_present(self.trials("across")), again, self.far_mark)

    def trials(self, *stages: Stage) -> list[Trial]:
        return [trial for each in self.rounds if each.stage in stages for trial in each.trials]

    def hosts_by_leaf(self, without: Set[str] = frozenset()) -> dict[Leaf, list[str]]:
        return grouped((host for host in self.entrants if host not in without), lambda host: self.entrants[host].leaf)

    def next_round(self) -> Round | None:
        for stage, most, flows in self._candidates():
            if sum(each.stage == stage for each in self.rounds) < most and (chosen := list(flows)):
                return Round(self.standard, self.number, stage, tuple(Trial(*flow) for flow in chosen))
        return None

    def _candidates(self) -> Iterator[tuple[Stage, int, Iterable[Flow]]]:
        yield "within", 1, pairing.within(list(self.hosts_by_leaf(self.gone).values()))
        yield "adapters", _MOST_RETESTS, self.adapters.retests()
        fit = self.hosts_by_leaf(self.adapters.unfit)
        yield "across", 1, pairing.across(list(fit.values()))
        yield "uplinks", _MOST_RETESTS, self.uplinks.retests(fit)

    def _between_present(self, trials: Iterable[Trial]) -> list[Trial]:
        """A host that dropped out says nothing of the uplinks."""
        return [trial for trial in trials if self.gone.isdisjoint(trial.hosts)]
