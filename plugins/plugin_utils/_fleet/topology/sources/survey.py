"""What a topology source is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...model.host_index import HostIndex
from ...model.members import Member
from ...model.placement import Placements
from ...model.record import Record
from ...model.source_answer import SourceAnswer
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


Source = Callable[[Survey], SourceAnswer]
