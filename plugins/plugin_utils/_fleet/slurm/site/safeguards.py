"""What the ``slurm`` role refuses to do without an explicit yes."""

from __future__ import annotations

from collections.abc import Sequence, Set

from .....module_utils._manage.slurm.mark import is_ours
from .....module_utils._node.base.errors import RackwiseError
from ...inputs.hostlist import abridge
from ...inputs.variables import PREFIX
from .controller import RoleSettings, SlurmInfo

REMOVAL_ADVICE = f"the installed file stays. If that is meant, run once with {PREFIX}slurm_allow_removal=true"


def is_foreign(controller: SlurmInfo, file: str, settings: RoleSettings) -> bool:
    """Whether someone else's file is in the way, which the site must have agreed to."""
    if file not in controller.files or is_ours(controller.files[file]):
        return False
    if not settings.adopt:
        raise RackwiseError(
            f"{controller.path(file)} was not written by rackwise.fleet; "
            f"set {PREFIX}slurm_adopt to replace it and keep a backup"
        )
    return True


def refuse_losses(changes: Sequence[tuple[Set[str], Set[str]]], unjudged: Set[str], settings: RoleSettings) -> None:
    """``changes`` are the hosts before and after. Nothing is known of the ``unjudged``, so they can't be said to go."""
    for before, after in () if settings.allow_removal else changes:
        removed = before - after
        if unseen := removed & unjudged:
            raise RackwiseError(
                f"{abridge(unseen)} would be removed, and discover has no answer from them; {REMOVAL_ADVICE}"
            )
        if len(removed) * 100 > len(before) * settings.max_removed_percent:
            raise RackwiseError(
                f"{len(removed)} of {len(before)} hosts would be removed, which is more than "
                f"{PREFIX}slurm_max_removed_percent ({settings.max_removed_percent}): {abridge(removed)}; "
                + REMOVAL_ADVICE
            )
