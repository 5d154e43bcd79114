"""What a run can tell of the AWX job that it is."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Mapping

from .....module_utils._node.base.errors import RackwiseError
from ...inputs.hostlist import abridge
from ...inputs.variables import Variables
from ..folder import DamagedFileError, State
from ..placements import placed_hosts

_PREFIXES = ("awx", "tower")
_ENVIRONMENT = ("AWX_HOST", "JOB_ID", "INVENTORY_ID")  # only all three, since a shell or a scheduler may set one
_SLICE_SHARE = 2 / 3  # a slice has half of the hosts or fewer, give or take one


class Job:
    def __init__(self, variables: Variables, environment: Mapping[str, str]) -> None:
        self._variables = variables
        in_environment = environment["JOB_ID"] if all(name in environment for name in _ENVIRONMENT) else None
        self.id = self._told("job_id") or in_environment  # None outside AWX

    def is_slice(self) -> bool:
        """AWX does not say so, but it runs the slices in a workflow job that has their template's name."""
        workflow = self._told("workflow_job_name")
        declared = self._variables.sliced
        return bool(workflow) and workflow == self._told("job_template_name") if declared is None else declared

    def stats_key(self, subject: str) -> str:
        """Of slices that publish the same key, AWX keeps only the last."""
        return f"rackwise_stats_{subject}" + (f"_{self.id}" if self.id and self.is_slice() else "")

    def refuse_slice(self) -> None:
        if self.is_slice():
            raise _partial_inventory("this job is a slice, which has only part of the inventory")

    def refuse_likely_slice(self, state: State, inventory: Collection[str]) -> None:
        """A slice that is launched again by itself has no workflow job, and shows only by the hosts that it lacks."""
        if not self.id or self._variables.sliced is not None:
            return
        with contextlib.suppress(DamagedFileError):  # the step that reads it names the damage
            placed = placed_hosts(state) or set()
            lacking = placed - set(inventory)
            if len(lacking) > 1 and len(placed) - len(lacking) <= _SLICE_SHARE * len(placed):
                raise _partial_inventory(
                    f"this job looks like a slice: its inventory lacks {len(lacking)} of the {len(placed)} hosts "
                    f"that were last placed ({abridge(lacking)})"
                )

    def _told(self, name: str) -> object:
        return next(filter(None, (self._variables.lookup(f"{prefix}_{name}") for prefix in _PREFIXES)), None)


def _partial_inventory(finding: str) -> RackwiseError:
    return RackwiseError(
        f"{finding}. Fleet-wide files would lose the other hosts, so do this step in a job that is not sliced. "
        "If this job does have the whole fleet, set rackwise_sliced to false"
    )
