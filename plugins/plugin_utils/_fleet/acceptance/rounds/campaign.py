"""All the active tests of a run: the round that comes next, and what they show in the end."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from .....module_utils._node.base.ordering import grouped
from ..objection import Objection
from .pass_mark import pass_mark_of
from .rail import Rail
from .rail_objections import rail_objections
from .records import Entrant, Round, Stage, Standard, Trial


class Measure(NamedTuple):
    """A host's figure in a test. For a port it is the best that it sent, since a bad partner lowers the others."""

    host: str
    test: str
    part: str | None
    figure: float
    unit: str


@dataclass(frozen=True)
class Campaign:
    entrants: tuple[Entrant, ...] = ()
    rounds: tuple[Round, ...] = ()
    gone: dict[str, str] = field(default_factory=dict)  # the hosts that dropped out, and why

    def next_rounds(self) -> list[Round]:
        """Those that can run at once, because they share no host. A stage ends on all rails before the next begins."""
        for test in dict.fromkeys(each.standard.test for each in self.entrants):
            due = sorted(self._due(test), key=lambda each: get_args(Stage).index(each.stage))
            chosen, busy = [], set[str]()
            for each in due:
                hosts = {host for trial in each.trials for host in trial.hosts}
                if each.stage == due[0].stage and busy.isdisjoint(hosts):
                    chosen.append(each)
                    busy |= hosts
            if chosen:
                return chosen
        return []

    def objections(self) -> Iterator[Objection]:
        for host, why in self.gone.items():
            yield Objection("incomplete", "Active tests", f"The tests did not all run: {why}", (host,))
        for each in (each for each in self.rounds if each.stage == "alone"):
            yield from self._of_single_nodes(each)
        for rail in self._rails():
            yield from rail_objections(rail)
        yield from self._unjudged()

    def measures(self) -> Iterator[Measure]:
        sent = grouped(
            ((each, trial) for each in self.rounds for trial in each.trials if trial.figure is not None),
            lambda pair: (pair[0].standard, pair[0].rail, pair[1].client),
        )
        for each in self.entrants:
            if pairs := sent.get((each.standard, each.rail, each.host)):
                best = max(trial.figure or 0 for __, trial in pairs)
                yield Measure(each.host, each.standard.test, each.part, best, each.standard.unit)

    def _due(self, test: str) -> Iterator[Round]:
        done = {each.standard for each in self.rounds}
        alone = (each for each in self.entrants if each.rail is None and each.host not in self.gone)
        for standard, entrants in grouped(alone, lambda each: each.standard).items():
            if standard.test == test and standard not in done:
                yield Round(standard, None, "alone", tuple(Trial(each.host) for each in entrants))
        yield from filter(None, (rail.next_round() for rail in self._rails(test)))

    def _rails(self, test: str | None = None) -> Iterator[Rail]:
        rounds: dict[Standard, list[Round]] = grouped(self.rounds, lambda each: each.standard)
        ports = (each for each in self.entrants if each.rail is not None and test in (None, each.standard.test))
        for (standard, __), entrants in grouped(ports, lambda each: (each.standard, each.rail)).items():
            yield Rail(entrants, rounds.get(standard, ()), self.gone.keys())

    def _of_single_nodes(self, done: Round) -> Iterator[Objection]:
        mark, test = pass_mark_of(done.standard, done.trials), done.standard.test
        for trial in done.trials:
            hosts = (trial.client,)
            yield from (Objection("fail", test, each.message, hosts, each.part, each.serial) for each in trial.defects)
            if trial.problem and trial.client not in self.gone:
                yield Objection("incomplete", test, f"It could not be measured: {trial.problem}", hosts)
            elif not (trial.problem or trial.defects or mark.is_met(trial)):
                yield Objection("fail", test, f"It is slow: {mark.shortfall(trial)}", hosts)

    def _unjudged(self) -> Iterator[Objection]:
        """The two flows of one pair are no peers of each other, since one bad link slows both."""
        for standard, rounds in grouped(self.rounds, lambda each: each.standard).items():
            measured = {(each.rail, trial.hosts) for each in rounds for trial in each.trials if trial.figure}
            if standard.floor is None and len(measured) == 1:
                message = "Its figure was not judged: it has no floor and no peer"
                yield Objection("note", standard.test, message, tuple(sorted(measured.pop()[1])))
