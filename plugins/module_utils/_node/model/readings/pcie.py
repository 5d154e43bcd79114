"""The kernel's counts of a PCI function's errors in this boot, and what lies behind the ports."""

from __future__ import annotations

from typing import NamedTuple

from .counters import Rise


class PcieErrors(NamedTuple):
    fatal: int = 0
    non_fatal: int = 0
    corrected: int = 0
    rises: tuple[Rise, ...] = ()  # of the corrected ones
    may_be_unplugging: bool = False  # it is a hot-plug slot, and each fatal error was a sudden loss of the link
    is_garbled: bool = False


class Occupants(NamedTuple):
    """The addresses of the devices that any round of this boot has seen, and of the ports above them."""

    drives: frozenset[str] = frozenset()
    others: frozenset[str] = frozenset()
