"""What the ``slurm`` role refuses to do without an explicit yes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set

from .....module_utils._manage.slurm.mark import is_ours
from .....module_utils._node.base.errors import RackwiseError
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge, expand
from ...inputs.variables import Variables
from ..layout.compare import homes, hosts_in
from .controller import SlurmInfo
from .staying import Staying
from .topologies import YAML, Layouts

REMOVAL_ADVICE = f"the installed file stays. If that is meant, run once with {PREFIX}slurm_allow_removal=true"

_Change = tuple[Set[str], Set[str]]
_NOBODY = Staying()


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


def refuse_lost_topologies(controller: SlurmInfo, earlier: Mapping[str, str], variables: Variables) -> None:
    """``earlier`` has the installed name of each new layout that has one."""
    gone = [name for name in controller.readable.names if name not in earlier.values()]
    if not variables.slurm_allow_removal and controller.file_in_force == YAML and gone:
        raise RackwiseError(f"the installed topology {' and '.join(gone)} would be removed; {REMOVAL_ADVICE}")


def refuse_named_nodes(controller: SlurmInfo, after: SlurmInfo) -> None:
    removed = controller.our_sizes.keys() - after.node_names
    if named := removed & {name for hostlist in controller.nodes_in_use if removed for name in expand(hostlist)}:
        raise RackwiseError(
            f"Slurm would not start without {abridge(named)}, so the installed files stay; "
            "first take those nodes out of the partitions and node sets of slurm.conf"
        )


def hosts_before_and_after(old: Layouts, new: Layouts, earlier: Mapping[str, str]) -> list[_Change]:
    """Of the whole file, and of each topology that stays."""
    each = ((set(homes(old[was])), set(homes(new[name]))) for name, was in earlier.items())
    return [(hosts_in(old), hosts_in(new)), *each]


def refuse_losses(
    changes: Sequence[_Change], variables: Variables, unjudged: Set[str] = frozenset(), staying: Staying = _NOBODY
) -> None:
    """``changes`` are the hosts before and after. Nothing is known of the ``unjudged``, so they can't be said to go."""
    for before, after in () if variables.slurm_allow_removal else changes:
        removed = set(before - after)
        if unseen := removed & unjudged:
            raise RackwiseError(
                f"{abridge(unseen)} would be removed, and discover has no answer from them; {REMOVAL_ADVICE}"
            )
        # Hosts that were held back count where they would hide a wrong inventory.
        if removed:
            removed |= before & staying.busy
        if after - before and 2 * len(held := before & staying.hosts) > len(before):
            removed |= held
        if len(removed) * 100 > len(before) * variables.slurm_max_removed_percent:
            raise RackwiseError(
                f"{len(removed)} of {len(before)} hosts would be removed, which is more than "
                f"{PREFIX}slurm_max_removed_percent ({variables.slurm_max_removed_percent}): {abridge(removed)}; "
                + REMOVAL_ADVICE
            )
