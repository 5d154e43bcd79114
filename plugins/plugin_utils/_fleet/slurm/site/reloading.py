"""When a running Slurm controller must not be told to read its files."""

from __future__ import annotations

from collections.abc import Set

from ...inputs.hostlist import abridge
from .controller import CONF_PLUGINS, RECONFIGURE_RESTARTS_SINCE, SlurmInfo


def disrupted(controller: SlurmInfo, after: SlurmInfo) -> Set[str]:
    """The nodes whose jobs would end if Slurm read the files that it has ``after`` a change."""
    sizes = after.our_sizes
    return {
        name
        for name, size in controller.sizes_in_force.items()
        if (name in sizes or name not in controller.defined_elsewhere) and not size.can_become(sizes.get(name))
    }


def obstacle(controller: SlurmInfo, after: SlurmInfo) -> str | None:
    """Why not to reconfigure, and what to do. Edits of slurm.conf that others have yet to load count too."""
    if endangered := controller.busy_among(disrupted(controller, after)):
        return (
            f"a reconfigure or a restart would end the jobs on {abridge(endangered)}, since it would remove those "
            "nodes or change their cores or Gres; drain them, and run again"
        )
    if controller.release < RECONFIGURE_RESTARTS_SINCE and (change := _beyond_a_reconfigure(after)):
        return (
            f"{change}, which a reconfigure of Slurm {controller.version} can't load and may die of; "
            "restart slurmctld, and then every slurmd"
        )
    return None


def _beyond_a_reconfigure(controller: SlurmInfo) -> str | None:
    loaded, sizes = controller.sizes_in_force, controller.our_sizes
    if others := (controller.defined_elsewhere | sizes.keys()) ^ loaded.keys():
        return f"the set of nodes changes ({abridge(others)})"
    if resized := {name for name, size in sizes.items() if size != loaded[name]}:
        return f"the processors or Gres of {abridge(resized)} change"
    if controller.plugin in CONF_PLUGINS and controller.loaded_plugin not in (None, controller.plugin):
        return "TopologyPlugin changes"
    return None
