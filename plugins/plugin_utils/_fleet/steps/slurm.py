"""Plans a Slurm controller's files: those that the fleet calls for, earlier ones, or none."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import replace

from ....module_utils._manage.slurm.config import NODES_FILE
from ....module_utils._manage.slurm.controller import UNNAMED
from ....module_utils._node.base.errors import RackwiseError
from ..inputs.declaring import PREFIX
from ..inputs.hostlist import counted
from ..slurm.site.controller import OLDEST, SlurmInfo
from ..slurm.site.installation import Installation, plan_installation
from ..slurm.site.node_files import read_node_files
from ..slurm.site.node_installation import plan_nodes
from ..slurm.site.restoring import plan_removal, plan_rollback, refuse_harm
from ..slurm.site.topologies import YAML, Topologies, placements_by_topology, read_topologies
from ..state.absent_nodes import load_absent_lines, store_absent_lines
from ..state.layouts import load_layout, restore_layout, store_layout
from ..state.placements import load_unretired
from .one_node import on_a_node
from .slurm_installer import SlurmInstaller
from .task import Result, Task
from .whole_fleet import keep_places, locate, one_at_a_time, slurm_hosts


@on_a_node
@one_at_a_time
def install_topology(task: Task) -> Result:
    task.scopes.act_for_the_fleet()
    variables, topologies = task.variables, read_topologies(task.variables)
    if variables.slurm_state == "absent" and variables.slurm_rollback:
        raise RackwiseError(f"set either {PREFIX}slurm_rollback or {PREFIX}slurm_state=absent, and not both")
    installer = SlurmInstaller(task, list(topologies.named) if topologies.file == YAML else [UNNAMED])
    if installer.controller.release < OLDEST:
        task.warn(f"{task.host}: Slurm {installer.controller.version} is older than 22.05, the oldest that we support")
    if variables.slurm_state == "absent":
        return _restore(task, installer, plan_removal(installer.controller))
    return _roll_back(task, installer) if variables.slurm_rollback else _install(task, installer, topologies)


def _install(task: Task, installer: SlurmInstaller, topologies: Topologies) -> Result:
    task.scopes.check_names(task.scopes.fleet)
    controller, variables, fleet, plan = installer.controller, task.variables, locate(task), Installation()
    missing = fleet.absent if task.job.id else {}  # AWX leaves a disabled host out of the inventory
    if variables.slurm_nodes:
        absent = load_absent_lines(task.state, "installed")
        plan = plan_nodes(controller, variables, slurm_hosts(task, fleet, topologies), missing.keys(), absent)
    if topologies.named:
        placements = placements_by_topology(topologies, fleet.members, fleet.placements, task.scopes.select)
        stored = {name: load_layout(task.state, name) for name in topologies.named}
        with_nodes = controller.having(plan.files)
        if controller.busy is None:  # those that keep their lines, in case they have jobs, keep their places too
            with_nodes = replace(with_nodes, busy=tuple(plan.staying.busy))
        plan = plan_installation(with_nodes, variables, topologies, placements, stored, fleet.members, missing) | plan
    task.show(plan.report)
    result = installer.apply(plan)
    keep_places(task, fleet)
    _keep_lines(task, controller, plan, fleet.unretired)
    for name, layout in plan.layouts.items():
        store_layout(task.state, name, layout, installer.controller.version)
    return result


def _roll_back(task: Task, installer: SlurmInstaller) -> Result:
    """The inventory is not read, since it may be what went wrong."""
    history, steps = installer.history, task.variables.slurm_rollback
    if not history.knows(installer.controller.files):
        installer.note_found()
    target = history.before(steps)
    plan = plan_rollback(installer.controller, task.variables, target)
    if installer.controller.changes_among(plan.files):
        listed = (
            f"  {'*' if each is target else ' '} {back}: {each.origin} {each.date}"
            for back, each in enumerate(reversed(history.changes))
        )
        heading = [f"Going back {counted(steps, 'change')}, of these sets of files:", *listed]
    else:
        heading = [f"The files that were {target.origin} {target.date} are in place."]
    result = _restore(task, installer, plan._replace(report=(*heading, *plan.report)))
    unretired = load_unretired(task.state)
    for name, layout in plan.layouts.items():
        restore_layout(task.state, name, layout, installer.controller.version, unretired)
    task.warn(
        f"{task.host}: Slurm's files do not follow the inventory while {PREFIX}slurm_rollback is set, and a run "
        "without it undoes the rollback. Keep it in the controller's variables until the cause is mended"
    )
    return result


def _restore(task: Task, installer: SlurmInstaller, plan: Installation) -> Result:
    task.show(plan.report)
    refuse_harm(installer.controller, task.variables, plan)
    result = installer.apply(plan)
    _keep_lines(task, installer.controller, plan, load_unretired(task.state).keys())
    return result


def _keep_lines(task: Task, controller: SlurmInfo, plan: Installation, unretired: Set[str]) -> None:
    """``controller`` is as it was before the plan."""
    if NODES_FILE in controller.changes_among(plan.files):
        before, after = (read_node_files(each.files) for each in (controller, controller.having(plan.files)))
        store_absent_lines(task.state, "installed", before, after, unretired)
