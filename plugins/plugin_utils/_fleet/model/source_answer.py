"""What a topology source says of the fleet."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from .placement import Placements
from .plugs import Plugged


@dataclass(frozen=True)
class SourceAnswer:
    placements: Placements = field(default_factory=dict)  # by inventory name
    # Hosts that the source can't judge just now. They keep what it last said of them.
    undecided: Set[str] = frozenset()
    notes: tuple[str, ...] = ()
    wiring: Mapping[str, Plugged] = field(default_factory=dict)  # where the source names ports
