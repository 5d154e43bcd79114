"""What a topology source is given, and what it gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field

from ...model.host_index import HostIndex
from ...model.members import Member
from ...model.placement import Placements
from ...model.plugs import Plugged
from ...state.facts import Record
from ...state.folder import State


@dataclass(frozen=True)
class Survey:
    members: Sequence[Member]
    index: HostIndex
    state: State
    previous: Placements  # the fields that this source gave at the last run

    @property
    def records(self) -> dict[str, Record | None]:
        return {member.name: member.record for member in self.members}


@dataclass(frozen=True)
class Finding:
    placements: Placements = field(default_factory=dict)  # by inventory name
    # Hosts that the source can't judge just now. They keep what it last said of them.
    undecided: Set[str] = frozenset()
    notes: tuple[str, ...] = ()
    wiring: Mapping[str, Plugged] = field(default_factory=dict)  # where the source names ports


Source = Callable[[Survey], Finding]
