"""Words what a rail's rounds have shown."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from .....module_utils._node.base.ordering import first_few
from ...inputs.hostlist import counted
from ..objection import Gravity, Objection
from .adapters import FlowEnd, ends_of
from .pass_mark import PassMark, with_unit
from .rail import Rail
from .records import Trial
from .uplinks import Leaf

_FEWEST_FOR_A_LEAF = 3
_MOST_LEAVES_NAMED = 6


def rail_objections(rail: Rail) -> Iterator[Objection]:
    yield from _adapters(rail)
    yield from _undecided_adapters(rail)
    yield from _uplinks(rail)
    yield from _undecided_uplinks(rail)
    yield from _untested(rail)
    yield from _slower_across(rail)


def _adapters(rail: Rail) -> Iterator[Objection]:
    blamed = rail.adapters.blamed
    for leaf, hosts in rail.hosts_by_leaf().items():
        found = {host: [end for end in (FlowEnd(host, True), FlowEnd(host, False)) if end in blamed] for host in hosts}
        worst = {host: _worst(blamed[end] for end in ends) for host, ends in found.items() if ends}
        if leaf and len(worst) == len(hosts) >= _FEWEST_FOR_A_LEAF and not any(each.problem for each in worst.values()):
            trial = _worst(worst.values())
            what = f"{_what_ails(trial)}, also with good partners on other leaves"
            message = f"Every link on this leaf {what}: {rail.near_mark.shortfall(trial)}"
            yield Objection("fail", rail.standard.test, message, tuple(hosts), leaf)
            continue
        for host, trial in worst.items():
            way = " and ".join("sending" if end.sends else "receiving" for end in found[host])
            where = f"The link to {leaf}" if leaf else "The link"
            message = (
                f"{where} {_what_ails(trial)} in {way}, also with a good partner: {rail.near_mark.shortfall(trial)}"
            )
            yield _of_a_port(rail, host, "incomplete" if trial.problem else "fail", message)


def _undecided_adapters(rail: Rail) -> Iterator[Objection]:
    search, mark = rail.adapters, rail.near_mark
    for host in dict.fromkeys(end.host for end in search.doubted):
        trials = [trial for sends in (True, False) for trial in search.doubted.get(FlowEnd(host, sends), ())]
        trial = _worst([each for each in trials if not search.is_explained(each)] or trials)
        if search.is_explained(trial):
            yield _of_a_port(rail, host, "incomplete", "There was no good partner to measure the link with")
        elif trial.problem:
            yield _of_a_port(rail, host, "incomplete", f"The link could not be measured: {trial.problem}")
        else:
            message = f"{_flow(trial)} {_gave(mark, trial)}. There was no good partner to tell which end is at fault"
            yield _of_a_port(rail, host, _undecided(mark, [trial]), message)
    for trial in search.bad:
        if not (trial.problem or any(end.host in search.unfit for end in ends_of(trial))):
            message = f"{_flow(trial)} once {_gave(mark, trial)}. Both passed with other partners"
            yield _of_a_port(rail, trial.client, "note", message)


def _uplinks(rail: Rail) -> Iterator[Objection]:
    behind, proven = rail.hosts_by_leaf(), {trial.client for trial in rail.trials("within", "adapters")}
    for leaf, trials in rail.uplinks.blamed.items():
        trial, hosts = _worst(trials), behind[leaf]
        gravity: Gravity = "incomplete" if trial.problem else "fail"
        what = f"{_what_ails(trial)}, also with good leaves"
        shortfall = rail.far_mark.shortfall(trial)
        if proven.isdisjoint(hosts):
            message = f"The link or an uplink of {_named([leaf])} {what}: {shortfall}. No other host is on that leaf"
            yield from (_of_a_port(rail, host, gravity, message) for host in hosts)
        else:
            flows = f"{counted(len(trials), 'flow')} fell short, the worst being {_flow(trial)}"
            message = f"An uplink of {_named([leaf])} {what}: {shortfall}. Of those that crossed the spine, {flows}"
            yield Objection(gravity, rail.standard.test, message, tuple(hosts), f"uplink of {_named([leaf])}")


def _undecided_uplinks(rail: Rail) -> Iterator[Objection]:
    search, behind = rail.uplinks, rail.hosts_by_leaf()
    for was_tried in (False, True):
        if leaves := [leaf for leaf in search.doubted if bool(search.tries[leaf]) == was_tried]:
            trials = [each for each in search.unexplained if not set(leaves).isdisjoint(search.leaves_of(each))]
            trial, hosts = _worst(trials), tuple(host for leaf in leaves for host in behind[leaf])
            gave = f"{_flow(trial)} {_gave(rail.far_mark, trial)}"
            end = (
                "It did not happen again with good leaves"
                if was_tried
                else "There was no good leaf to tell whose it is"
            )
            gravity = "note" if was_tried else _undecided(rail.far_mark, trials)
            part = f"uplinks of {_named(leaves)}"
            yield Objection(gravity, rail.standard.test, f"Across the spine, {gave}. {end}", hosts, part)


def _untested(rail: Rail) -> Iterator[Objection]:
    trials = [trial for each in rail.rounds for trial in each.trials if rail.gone.isdisjoint(trial.hosts)]
    tried = {*rail.adapters.unfit, *(host for trial in rail.trials("within", "adapters") for host in trial.hosts)}
    for host in rail.entrants.keys() - tried - {host for trial in trials for host in trial.hosts}:
        yield _of_a_port(rail, host, "incomplete", "No other host of the run has a like port on this rail to test with")
    for leaf, hosts in rail.hosts_by_leaf(rail.adapters.unfit).items():
        crossed = (rail.uplinks.leaves_of(trial) for trial in trials)
        if len(hosts) > 1 and not any(leaf in pair and len(set(pair)) == 2 for pair in crossed):
            why = "the run has no good host on another leaf" if leaf else "the hosts' leaves are not known"
            yield Objection("note", rail.standard.test, f"The uplinks were not tested, since {why}", tuple(hosts))


def _slower_across(rail: Rail) -> Iterator[Objection]:
    """Between only two leaves, a bad uplink slows all the peers too."""
    near, far, standard = rail.near_mark.usual, rail.far_mark.usual, rail.standard
    if near and far is not None and standard.floor is None and far < near * (1 - standard.tolerance):
        figures = f"{with_unit(far, standard.unit)}, against {with_unit(near, standard.unit)} within a leaf"
        message = f"Flows across the spine reach {figures}. Unless the fabric is built so, declare a floor"
        yield Objection("note", standard.test, message, tuple(rail.entrants))


def _of_a_port(rail: Rail, host: str, gravity: Gravity, message: str) -> Objection:
    entrant = rail.entrants[host]
    return Objection(gravity, rail.standard.test, message, (host,), entrant.part or entrant.address, entrant.guid)


def _undecided(mark: PassMark, trials: Iterable[Trial]) -> Gravity:
    """Without a good partner only a declared floor shows that something is wrong, and not just different."""
    return "fail" if any(trial.defects or mark.is_under_floor(trial) for trial in trials) else "incomplete"


def _worst(trials: Iterable[Trial]) -> Trial:
    """One that measured something says more than one that did not."""
    return min(trials, key=lambda trial: (bool(trial.problem), trial.figure or 0))


def _what_ails(trial: Trial) -> str:
    return "could not be measured" if trial.problem else "fails the test" if trial.defects else "is slow"


def _gave(mark: PassMark, trial: Trial) -> str:
    return f"{'failed:' if trial.problem or trial.defects else 'gave'} {mark.shortfall(trial)}"


def _flow(trial: Trial) -> str:
    return f"{trial.client} to {trial.server}"


def _named(leaves: Collection[Leaf]) -> str:
    return first_few([leaf or "an unknown leaf" for leaf in leaves], _MOST_LEAVES_NAMED)
