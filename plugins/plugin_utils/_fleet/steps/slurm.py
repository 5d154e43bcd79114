"""Plans, checks, installs and confirms a Slurm controller's files."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ....module_utils._manage.slurm.controller import UNNAMED
from ....module_utils._node.base.errors import RackwiseError
from ..inputs.decode import decode
from ..inputs.hostlist import fold, in_order
from ..slurm.site.controller import SlurmInfo
from ..slurm.site.installation import Installation, plan_installation, plan_removal
from ..slurm.site.node_installation import our_nodes, plan_nodes
from ..slurm.site.topologies import YAML, placements_by_topology, read_topologies
from ..state.layouts import load_layout, store_layout
from .one_node import on_a_node
from .task import Result, Task
from .whole_fleet import keep_places, locate, one_at_a_time, slurm_hosts


@on_a_node
@one_at_a_time
def install_topology(task: Task) -> Result:
    task.scopes.act_for_the_fleet()
    variables, topologies = task.variables, read_topologies(task.variables)
    shown = list(topologies.named) if topologies.file == YAML else [UNNAMED]

    def run(module: str, **arguments: object) -> Result:
        common = {"conf": variables.slurm_conf, "prefix": variables.slurm_prefix, "show": shown}
        return task.run_module(module, {**common, **arguments})

    controller = decode(SlurmInfo, run("slurm_info"), "slurm_info")
    if variables.slurm_state == "absent":
        return _apply(task, run, controller, plan_removal(controller))

    task.scopes.check_names(task.scopes.fleet)
    fleet, plan, candidate = locate(task), Installation(), controller
    if variables.slurm_nodes:
        plan, candidate = plan_nodes(controller, variables, slurm_hosts(task, fleet, topologies))
    if topologies.named:
        placements = placements_by_topology(topologies, fleet.members, fleet.placements, task.scopes.select)
        stored = {name: load_layout(task.state, name).layout for name in topologies.named}
        plan = plan_installation(candidate, variables, topologies, placements, stored, fleet.members) | plan
    result = _apply(task, run, candidate, plan)
    keep_places(task, fleet)
    for name, layout in plan.layouts.items():
        store_layout(task.state, name, layout, controller.version)
    return result


def _apply(task: Task, run: Callable[..., Result], controller: SlurmInfo, plan: Installation) -> Result:
    task.show(plan.report)
    differing = [name for name, text in plan.files.items() if controller.files.get(name) != text]
    is_pending = any(map(controller.reads, differing)) or (
        controller.running and controller.lacks(plan.files, plan.layouts)
    )
    reconfigure = is_pending and controller.running and task.variables.slurm_reconfigure
    result: Result = {}
    if differing or reconfigure:
        result = run(
            "slurm_files",
            files=plan.files,
            backup=plan.adopted,
            check=task.variables.slurm_check,
            plugin=plan.plugin,
            nodes=[fold(in_order(controller.node_names - our_nodes(plan, controller)))],
            reconfigure=reconfigure,
        )
    if reconfigure and not task.state.check_mode:
        _confirm(run, controller, plan, result.pop("loaded"))
    elif is_pending and not reconfigure:
        until = "it is reconfigured; see rackwise_slurm_reconfigure" if controller.running else "it starts"
        task.warn(f"{task.host}: Slurm does not have these files until {until}")
    return {**result, "plan": list(plan.report), "pending": is_pending and not reconfigure}


def _confirm(
    run: Callable[..., Result], controller: SlurmInfo, plan: Installation, shown: Mapping[str, str | None]
) -> None:
    try:
        problems = controller.differences(plan.files, plan.layouts, shown)
    except RackwiseError as error:
        problems = [str(error)]
    if problems:
        earlier = {name: controller.files.get(name) for name in plan.files}
        run("slurm_files", files=earlier, check="never")
        run("slurm_files", files=earlier, check="never", reconfigure=True)
        raise RackwiseError(f"Slurm did not load the new file, so the earlier one is back: {'; '.join(problems)}")
