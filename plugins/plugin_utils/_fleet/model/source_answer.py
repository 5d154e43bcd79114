"""What a topology source says of the fleet."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from .placement import Placements
from .plugs import Plugged


class Folded(NamedTuple):
    """The switches behind a group, by their ids and their own names."""

    switches: tuple[str, ...]
    beyond: tuple[str, ...] = ()  # of a root: those that it links to, and that are no tier since they join nothing


@dataclass(frozen=True)
class SourceAnswer:
    placements: Placements = field(default_factory=dict)  # by inventory name
    # Hosts that the source can't judge just now. They keep what it last said of them.
    undecided: Set[str] = frozenset()
    notes: tuple[str, ...] = ()
    wiring: Mapping[str, Plugged] = field(default_factory=dict)  # where the source names ports
    switch_groups: Mapping[str, Folded] = field(default_factory=dict)  # by name, where the source folds switches
