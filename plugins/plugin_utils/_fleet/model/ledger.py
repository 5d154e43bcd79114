"""What runs have found of each host, kept so that a run with the wrong inventory costs nothing."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Set
from typing import NamedTuple

Entries = Mapping[str, object]  # by host, as they are stored

MOST_DISPLACED = 8


def shares_most(one: Set[object], other: Set[object]) -> bool:
    """Whether two sets of hosts are one fleet. A part of a fleet is, and so is a fleet that has grown."""
    return 2 * len(one & other) > min(len(one), len(other))


def _except(entries: Entries, hosts: Collection[str]) -> Entries:
    return {host: entry for host, entry in entries.items() if host not in hosts}


class Displaced(NamedTuple):
    """What a run wrote over while it lacked or changed most hosts. If those it lacked return, the run was a mistake."""

    lacked: frozenset[str]
    entries: Entries

    def is_undone_by(self, hosts: Set[str]) -> bool:
        return 2 * len(self.lacked.intersection(hosts)) > len(self.lacked)


class Ledger(NamedTuple):
    current: Mapping[str, object] = {}  # the last run's hosts
    absent: Mapping[str, object] = {}  # earlier runs' hosts, until they are retired
    displaced: tuple[Displaced, ...] = ()  # the newest first

    @property
    def known(self) -> dict[str, object]:
        return {**self.absent, **self.current}

    def recall(self, hosts: Set[str]) -> dict[str, object]:
        """What a run over these hosts builds on."""
        known = self.known
        for each in self.displaced:
            if each.is_undone_by(hosts):
                known.update(each.entries)
        return known

    def after(self, current: Entries) -> Ledger:
        hosts = current.keys()
        if current == self.current:
            return self._replace(current=current)

        absent = {host: entry for host, entry in sorted(self.recall(hosts).items()) if host not in current}
        known = {**absent, **current}

        def still(lacked: frozenset[str], entries: Entries) -> Displaced:
            changed = {host: entry for host, entry in entries.items() if known.get(host) != entry}
            return Displaced(lacked.difference(hosts), changed)

        older = (still(*each) if each.is_undone_by(hosts) else each for each in self.displaced)
        latest = still(frozenset(self.current), self.known)
        if 2 * (len(latest.lacked) + len(latest.entries)) > len(self.current):
            layers = [latest, *older]
        else:  # a run that is much like the last brings news, which no host's return may undo
            layers = [each._replace(entries=_except(each.entries, latest.entries)) for each in older]
        displaced = tuple(filter(all, layers))
        # The run that lacked most is the likeliest mistake, however many have followed it.
        kept = sorted(displaced, key=lambda each: -len(each.lacked))[:MOST_DISPLACED]
        return Ledger(current, absent, tuple(each for each in displaced if any(each is one for one in kept)))

    def without(self, hosts: Collection[str]) -> Ledger:
        gone = frozenset(hosts)

        layers = (Displaced(each.lacked - gone, _except(each.entries, gone)) for each in self.displaced)
        return Ledger(_except(self.current, gone), _except(self.absent, gone), tuple(filter(all, layers)))
