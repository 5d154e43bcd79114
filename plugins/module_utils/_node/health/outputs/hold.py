"""Counts a node's faults towards a hold in Slurm, and starts again when a person has resumed it."""

from __future__ import annotations

from typing import Mapping

from ..journal import read_journal
from ..state import NodeState
from .drain_rules import SlurmNode

HOLD_FILE = "slurm-hold.json"


class HoldCount:
    """The journal's totals only grow. This keeps what they were when the node was last seen held."""

    def __init__(self, state_dir: str | None, limit: int) -> None:
        self._limit = limit
        self._state = NodeState(state_dir if limit else None, read_only=False)
        self._totals = read_journal(NodeState(state_dir if limit else None, read_only=True)).totals
        self._kept = self._state.read(HOLD_FILE) or {"cleared": {}, "held": None}
        self._lacks_state = bool(limit) and state_dir is None

    @property
    def problems(self) -> list[str]:
        lack = ["hold_after counts no faults without a state folder"] if self._lacks_state else []
        return [*lack, *self._state.warnings]

    def worn(self) -> dict[str, int]:
        """The checks that have reached the limit, with their numbers of faults."""
        counts = {check: total - self._kept["cleared"].get(check, 0) for check, total in self._totals.items()}
        return {check: count for check, count in counts.items() if count >= self._limit}

    def see(self, node: SlurmNode) -> None:
        """We never resume a held node, so one that is back in service was resumed by a person."""
        cleared, held = self._kept["cleared"], self._kept["held"]
        if held is not None and not node.is_out_of_service:
            cleared, held = held, None
        # A journal that was lost has begun again at zero.
        cleared = {check: count for check, count in cleared.items() if count <= self._totals.get(check, 0)}
        self._keep(cleared, self._totals if node.is_held else held)

    def note_hold(self) -> None:
        self._keep(self._kept["cleared"], self._totals)

    def _keep(self, cleared: Mapping[str, int], held: Mapping[str, int] | None) -> None:
        if (kept := {"cleared": cleared, "held": held}) != self._kept:
            self._kept = kept
            self._state.write(HOLD_FILE, kept)
