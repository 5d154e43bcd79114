"""What the ``slurm`` role refuses to do without an explicit yes."""

from __future__ import annotations

from collections.abc import Sequence, Set

from .....module_utils._manage.slurm.mark import is_ours
from .....module_utils._node.base.errors import RackwiseError
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...inputs.variables import Variables
from .controller import SlurmInfo

REMOVAL_ADVICE = f"the installed file stays. If that is meant, run once with {PREFIX}slurm_allow_removal=true"


def is_foreign(controller: SlurmInfo, file: str, variables: Variables) -> bool:
    """Whether someone else's file is in the way, which the site must have agreed to."""
    if file not in controller.files or is_ours(controller.files[file]):
        return False
    if not variables.slurm_adopt:
        raise RackwiseError(
            f"{controller.path(file)} was not written by rackwise.fleet; "
            f"set {PREFIX}slurm_adopt to replace it and keep a backup"
        )
    return True


def refuse_losses(changes: Sequence[tuple[Set[str], Set[str]]], unjudged: Set[str], variables: Variables) -> None:
    """``changes`` are the hosts before and after. Nothing is known of the ``unjudged``, so they can't be said to go."""
    for before, after in () if variables.slurm_allow_removal else changes:
        removed = before - after
        if unseen := removed & unjudged:
            raise RackwiseError(
                f"{abridge(unseen)} would be removed, and discover has no answer from them; {REMOVAL_ADVICE}"
            )
        if len(removed) * 100 > len(before) * variables.slurm_max_removed_percent:
            raise RackwiseError(
                f"{len(removed)} of {len(before)} hosts would be removed, which is more than "
                f"{PREFIX}slurm_max_removed_percent ({variables.slurm_max_removed_percent}): {abridge(removed)}; "
                + REMOVAL_ADVICE
            )
