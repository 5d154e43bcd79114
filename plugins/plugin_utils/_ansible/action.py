"""The edge between action plugins and the library."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure
from ansible.inventory.manager import InventoryManager
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils._node.base.errors import RackwiseError
from ...module_utils._node.labels.syntax import Labels
from ...module_utils._node.model.facts.node import FACT_PREFIX, SUBJECTS
from .._fleet.inputs.variables import Variables
from .._fleet.labels.topology_labels import read_label_schemes
from .._fleet.state.contact import store_contact
from .._fleet.state.folder import State, StateLocation, read_home
from .._fleet.state.placements import load_placement
from .._fleet.state.remote.awx import Job
from .._fleet.state.remote.working_copy import WorkingCopy
from .._fleet.topology.locating import labels_of
from .host_variables import HostVariables, naming, within_limits

Result = dict[str, Any]

# Where the playbooks register each host's answer and the fleet's plan, and the roles their fetch of the state.
DISCOVERY = "__rackwise_discovery"
HEALTH = "__rackwise_health"
TOPOLOGY = "__rackwise_topology"
FETCH = "__rackwise_fetch"

_NEEDS_STATE_HOST = (
    "AWX throws its controller away after each job, and the records and the layout would go with it: "
    "set rackwise_state_host to a managed host that keeps the state folder"
)
_FETCH_SKIPPED = (
    "the role's condition is false for the play's first host, so the state folder was not fetched: "
    "with rackwise_state_host, put the condition on include_role"
)


class ModuleFailedError(Exception):
    def __init__(self, result: Result) -> None:
        super().__init__(result.get("msg"))
        self.result = result


class RackwiseAction(ActionBase):
    """An action that is set up by ``rackwise_*`` variables. Subclasses write ``act``."""

    options: Mapping[str, Mapping[str, object]] = {}

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        __, self.arguments = self.validate_argument_spec(dict(self.options))
        self.task_vars = task_vars or {}
        self.variables = Variables(self._own_variable)
        self._module_warnings: list[object] = []
        self._state: State | None = None
        try:
            self.job = Job(self.variables, os.environ)
            if self.job.id and not self.home.host:
                raise RackwiseError(_NEEDS_STATE_HOST)
            result = self.act()
        except RackwiseError as error:
            return {"failed": True, "msg": self.shown(str(error))}
        except ModuleFailedError as failure:
            return failure.result
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        return self._completed(result)

    def act(self) -> Result:
        raise NotImplementedError

    @property
    def home(self) -> StateLocation:
        return read_home(self.variables)

    @property
    def working_copy(self) -> WorkingCopy:
        """Ansible makes this folder for each run, with mode 0700, and removes it at the end."""
        return WorkingCopy(constants.DEFAULT_LOCAL_TMP, self.home)

    @property
    def state(self) -> State:
        if self._state is None:
            if self._task._role and "skip_reason" in self.task_vars.get(FETCH, {}) and self.home.host:
                raise RackwiseError(_FETCH_SKIPPED)
            self._state = self.open_state()
        return self._state

    def open_state(self) -> State:
        home, check_mode = self.home, bool(self._task.check_mode)
        state = self.working_copy.state(check_mode) if home.host else State(home.folder, check_mode)
        if state is None:
            raise RackwiseError(f"the state folder {home} has not been fetched: run rackwise.fleet.fetch_state first")
        return state

    def shown(self, text: str) -> str:
        return self._state.shown(text) if self._state else text

    def warn(self, message: str) -> None:
        Display().warning(self.shown(message))

    def show(self, lines: Iterable[str]) -> None:
        Display().display(self.shown("\n".join(lines)))

    def stats(self, subject: str, summary: Mapping[str, object]) -> Result:
        """The part of a result that a playbook hands to ``set_stats``."""
        return {"stats": {self.job.stats_key(subject): summary}}

    def run_module(self, name: str, arguments: Mapping[str, object]) -> Result:
        result: Result = self._execute_module(f"rackwise.fleet.{name}", dict(arguments), task_vars=self.task_vars)
        self._module_warnings += result.pop("warnings", None) or ()
        # Some connections return what others raise, or only ssh's status for a host that it could not reach.
        if result.get("unreachable") or (result.get("rc") == 255 and result.get("module_stdout") == ""):
            raise AnsibleConnectionFailure(str(result.get("module_stderr") or result.get("msg")))
        if result.get("failed"):
            raise ModuleFailedError(result)
        return result

    def ask(self, module: str, arguments: Mapping[str, object]) -> Result:
        """Runs a module, and notes in the state folder whether the host answered. One whose module fails did not."""
        state, answered = self.state, False
        try:
            result, answered = self.run_module(module, arguments), True
            return result
        finally:
            store_contact(state, self.task_vars["inventory_hostname"], answered=answered)

    def topology_labels(self) -> Labels | None:
        """The current host's. None if the controller knows nothing of its place."""
        schemes = read_label_schemes(self.variables)
        if not schemes:
            return {}
        host, preview = self.task_vars["inventory_hostname"], self.task_vars.get(TOPOLOGY, {}).get("labels_json")
        if preview:
            planned: dict[str, Labels] = json.loads(preview)
            return planned.get(host)
        located = load_placement(self.state, host)
        return labels_of(located, schemes) if located else None

    def host_variables(self, host: str) -> HostVariables:
        return HostVariables(self.task_vars["hostvars"], host)

    def hosts_matching(self, pattern: str) -> list[str]:
        """Inventory hosts, whatever ``--limit`` says."""
        groups = self.task_vars["groups"]
        if pattern in groups:
            return [str(host) for host in groups[pattern]]
        inventory = InventoryManager(self._loader, parse=False)
        for group, hosts in groups.items():
            inventory.add_group(group)
            for host in hosts:
                inventory.add_host(host, group=group)
        return [str(host.name) for host in inventory.get_hosts(pattern)]

    def _completed(self, result: Result) -> Result:
        changes, warnings = (self._state.changes, self._state.warnings) if self._state else ([], [])
        for warning in warnings:
            self.warn(warning)
        if self._module_warnings:
            result["warnings"] = self._module_warnings
        if self._task.diff and changes:
            result["diff"] = [*result.get("diff", ()), *(change.as_diff() for change in changes)]
        if "summary" in result:
            result["summary"] = [self.shown(line) for line in result["summary"]]
        return {**result, "changed": bool(result.get("changed") or changes)}

    def _own_variable(self, name: str) -> object:
        value = within_limits(self.task_vars.get(name), name)
        with naming(name):
            return None if value is None else self._templar.template(value)


def discovered_facts(variables: Mapping[str, Any]) -> Mapping[str, object] | None:
    """The facts that this run gathered. Cached ones won't do, since they may be of any age."""
    facts = variables.get(DISCOVERY, {}).get("ansible_facts", {})
    return facts if all(FACT_PREFIX + subject in facts for subject in SUBJECTS) else None
