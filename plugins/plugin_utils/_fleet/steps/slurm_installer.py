"""Checks, installs, confirms and records the files that a plan has for a Slurm controller."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Mapping, Sequence, Set

from ....module_utils._manage.slurm.controller import UNNAMED
from ....module_utils._node.base.errors import RackwiseError
from ..inputs.decode import decode
from ..inputs.hostlist import fold, in_order
from ..model.layout import Layout
from ..slurm.site.controller import SlurmInfo
from ..slurm.site.installation import Installation
from ..slurm.site.reloading import disrupted, obstacle
from ..slurm.site.restoring import layouts_in_force
from ..slurm.site.topologies import YAML
from ..state.layouts import load_layout
from ..state.slurm_history import SlurmHistory
from .task import Result, Task


class SlurmInstaller:
    def __init__(self, task: Task, topologies: Sequence[str]) -> None:
        self.task, self._shown = task, topologies
        self.controller = self._read()

    @functools.cached_property
    def history(self) -> SlurmHistory:
        return SlurmHistory(self.task.state, self.controller.cluster)

    def note_found(self) -> None:
        self.history.note_found(self.controller.files, self._layouts_on(self.controller, {}))

    def apply(self, plan: Installation) -> Result:
        task = self.task
        self._show_the_topologies_of(plan)
        controller, after = self.controller, self.controller.having(plan.files)
        differing = controller.changes_among(plan.files)
        is_pending = any(map(controller.reads, differing)) or (
            controller.running and controller.lacks(plan.files, plan.layouts)
        )
        hindrance = obstacle(controller, after) if is_pending and controller.running else None
        reconfigure = is_pending and controller.running and task.variables.slurm_reconfigure and not hindrance
        is_rollback = bool(task.variables.slurm_rollback)
        # A second controller only catches up with the first. A rollback must not shift the sets that it counts.
        if differing and not (
            self.history.knows(controller.files) and (is_rollback or self.history.ends_with(after.files))
        ):
            self.note_found()
        result = self._install(plan, after, reconfigure) if differing or reconfigure else {}
        if reconfigure and not task.state.check_mode:
            self._confirm(plan, result.pop("loaded"))
        if differing:
            self.history.note_installed(after.files, self._layouts_on(after, plan.layouts), plan.report, is_rollback)

        warnings = list(plan.staying.notes(jobs_are_known=controller.busy is not None))
        if is_pending and not reconfigure:
            until = "it is reconfigured; see rackwise_slurm_reconfigure" if controller.running else "it starts"
            warnings.append(f"Slurm does not have these files {f'yet: {hindrance}' if hindrance else f'until {until}'}")
        for warning in warnings:
            task.warn(f"{task.host}: {warning}")
        return {**result, "plan": [*plan.report, *warnings], "pending": is_pending and not reconfigure}

    def _install(self, plan: Installation, after: SlurmInfo, reconfigure: bool) -> Result:
        return self._run(
            "slurm_files",
            files=plan.files,
            backup=plan.adopted,
            check=self.task.variables.slurm_check,
            plugin=plan.plugin,
            nodes=[fold(in_order(after.node_names - after.our_sizes.keys()))],
            reconfigure=reconfigure,
            unless_busy=_hostlists(disrupted(self.controller, after)) if reconfigure else [],
        )

    def _confirm(self, plan: Installation, shown: Mapping[str, str | None]) -> None:
        try:
            problems = self.controller.differences(plan.files, plan.layouts, shown)
        except RackwiseError as error:
            problems = [str(error)]
        if problems:
            earlier = {name: self.controller.files.get(name) for name in plan.files}
            reloaded = self._read()  # jobs may have started on nodes that the new files added
            restored = reloaded.having(earlier)
            at_risk = _hostlists(disrupted(reloaded, restored)) if reloaded.running else []
            self._run("slurm_files", files=earlier, check="never", unless_busy=at_risk)
            if hindrance := reloaded.running and obstacle(reloaded, restored):
                problems.append(f"Slurm does not have it yet: {hindrance}")
            else:
                self._run("slurm_files", files=earlier, check="never", unless_busy=at_risk, reconfigure=True)
            raise RackwiseError(f"Slurm did not load the new file, so the earlier one is back: {'; '.join(problems)}")

    def _show_the_topologies_of(self, plan: Installation) -> None:
        """An earlier file's may have other names than today's variables give."""
        names = list(plan.layouts) if self.controller.having(plan.files).file_in_force == YAML else [UNNAMED]
        if plan.layouts and names != self._shown:
            self._shown = names
            self.controller = self._read()

    def _layouts_on(self, controller: SlurmInfo, planned: Mapping[str, Layout]) -> Mapping[str, Layout]:
        with contextlib.suppress(RackwiseError):  # a file that we can't read is still kept
            return planned or layouts_in_force(controller, lambda name: load_layout(self.task.state, name).layout)
        return {}

    def _read(self) -> SlurmInfo:
        return decode(SlurmInfo, self._run("slurm_info"), "slurm_info")

    def _run(self, module: str, **arguments: object) -> Result:
        variables = self.task.variables
        common = {"conf": variables.slurm_conf, "prefix": variables.slurm_prefix, "show": self._shown}
        return self.task.run_module(module, {**common, **arguments})


def _hostlists(names: Set[str]) -> list[str]:
    return [fold(in_order(names))] if names else []
