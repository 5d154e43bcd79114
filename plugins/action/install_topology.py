"""Plans, checks, installs and confirms a Slurm controller's files."""

from __future__ import annotations

from collections.abc import Mapping

from ansible.utils.display import Display

from ..module_utils._manage.slurm.controller import UNNAMED
from ..module_utils._node.base.errors import RackwiseError
from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.fleet_action import FleetAction, one_at_a_time
from ..plugin_utils._fleet.inputs.decode import decode
from ..plugin_utils._fleet.inputs.hostlist import fold, in_order
from ..plugin_utils._fleet.slurm.site.controller import SlurmInfo, read_role_settings
from ..plugin_utils._fleet.slurm.site.installation import Installation, plan_installation, plan_removal
from ..plugin_utils._fleet.slurm.site.node_installation import our_nodes, plan_nodes
from ..plugin_utils._fleet.slurm.site.topologies import YAML, placements_by_topology
from ..plugin_utils._fleet.state.layouts import load_layout, store_layout
from ..plugin_utils._fleet.steps.fleet_settings import read_fleet_settings
from ..plugin_utils._fleet.topology.locating import store_fleet


class ActionModule(FleetAction):
    _requires_connection = True

    @one_at_a_time
    def act(self) -> Result:
        self._settings, fleet_settings = read_role_settings(self.variables), read_fleet_settings(self.variables)
        topologies = fleet_settings.topologies
        self._show = list(topologies.named) if topologies.file == YAML else [UNNAMED]
        controller = decode(SlurmInfo, self._run("slurm_info"), "slurm_info")
        if self._settings.state == "absent":
            return self._apply(controller, plan_removal(controller))

        fleet = self.locate(fleet_settings)
        plan, candidate = Installation(), controller
        if fleet_settings.node_files:
            hosts = self.slurm_hosts(fleet, fleet_settings)
            plan, candidate = plan_nodes(controller, self._settings, fleet_settings.node_files, hosts)
        if topologies.named:
            placements = placements_by_topology(topologies, fleet.members, fleet.placements, self.select)
            stored = {name: load_layout(self.state, name).layout for name in topologies.named}
            plan = plan_installation(candidate, self._settings, topologies, placements, stored, fleet.members) | plan
        result = self._apply(candidate, plan)
        store_fleet(fleet, fleet_settings, self.state)
        for name, layout in plan.layouts.items():
            store_layout(self.state, name, layout, controller.version)
        return result

    def _run(self, module: str, **arguments: object) -> Result:
        common = {"conf": self._settings.conf, "prefix": self._settings.prefix, "show": self._show}
        return self.run_module(module, {**common, **arguments})

    def _apply(self, controller: SlurmInfo, plan: Installation) -> Result:
        Display().display("\n".join(plan.report))
        differing = [name for name, text in plan.files.items() if controller.files.get(name) != text]
        is_pending = any(map(controller.reads, differing)) or (
            controller.running and controller.lacks(plan.files, plan.layouts)
        )
        reconfigure = is_pending and controller.running and self._settings.reconfigure
        result: Result = {}
        if differing or reconfigure:
            result = self._run(
                "slurm_files",
                files=plan.files,
                backup=plan.adopted,
                check=self._settings.check,
                plugin=plan.plugin,
                nodes=[fold(in_order(controller.node_names - our_nodes(plan, controller)))],
                reconfigure=reconfigure,
            )
        if reconfigure and not self.state.check_mode:
            self._confirm(controller, plan, result.pop("loaded"))
        elif is_pending and not reconfigure:
            until = "it is reconfigured; see rackwise_slurm_reconfigure" if controller.running else "it starts"
            self.warn(f"{self.task_vars['inventory_hostname']}: Slurm does not have these files until {until}")
        return {**result, "plan": list(plan.report), "pending": is_pending and not reconfigure}

    def _confirm(self, controller: SlurmInfo, plan: Installation, shown: Mapping[str, str | None]) -> None:
        try:
            problems = controller.differences(plan.files, plan.layouts, shown)
        except RackwiseError as error:
            problems = [str(error)]
        if problems:
            earlier = {name: controller.files.get(name) for name in plan.files}
            self._run("slurm_files", files=earlier, check="never")
            self._run("slurm_files", files=earlier, check="never", reconfigure=True)
            raise RackwiseError(f"Slurm did not load the new file, so the earlier one is back: {'; '.join(problems)}")
