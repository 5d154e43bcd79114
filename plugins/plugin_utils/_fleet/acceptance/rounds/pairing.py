"""Chooses the flows of a round. In one round a host sends at most once, and receives at most once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from .records import Flow

Leaves = Sequence[Sequence[str]]  # the hosts of each


def within(leaves: Leaves) -> Iterator[Flow]:
    """Pairs, in both directions. With an odd number of hosts, the last three form a ring."""
    for hosts in leaves:
        paired = len(hosts) - 3 * (len(hosts) % 2)
        for start in range(0, paired, 2):
            yield from _ring(hosts[start : start + 2], 1)
        if 0 <= paired < len(hosts):
            yield from _ring(hosts[paired:], 1)


def across(leaves: Leaves) -> Iterator[Flow]:
    """Each leaf sends to as many other leaves as it can, so that slow flows have only the bad leaf in common."""
    for depth, layer in enumerate(zip_longest(*leaves)):
        hosts = [host for host in layer if host is not None]
        if len(hosts) > 1:
            yield from _ring(hosts, 1 + depth % (len(hosts) - 1))


def against(suspects: Leaves, good: Leaves, turn: int) -> Iterator[Flow]:
    """Pairs the hosts of suspect leaves with those of good ones. Each ``turn`` has other partners, so other routes."""
    partners = list(_dealt(good))
    for host, partner in zip(_dealt(suspects), partners[turn:] + partners[:turn], strict=False):
        yield from _ring([host, partner], 1)


def _ring(hosts: Sequence[str], step: int) -> Iterable[Flow]:
    return (Flow(host, hosts[(index + step) % len(hosts)]) for index, host in enumerate(hosts))


def _dealt(leaves: Leaves) -> Iterator[str]:
    """One host of each leaf in turn."""
    return (host for layer in zip_longest(*leaves) for host in layer if host is not None)
