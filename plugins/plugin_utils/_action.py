"""The edge between action plugins and the library."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.inventory.manager import InventoryManager
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._node.errors import RackwiseError
from ..module_utils._node.facts.node import FACT_PREFIX, SUBJECTS
from ..module_utils._node.labels.syntax import Labels
from ._fleet.contact import store_contact
from ._fleet.locating import labels_of
from ._fleet.state import State, state_folder
from ._fleet.stored_placements import load_placement
from ._fleet.topology_labels import read_label_schemes
from ._fleet.variables import Variables

Result = dict[str, Any]

# Where the playbooks register each host's answer, and the fleet's plan.
DISCOVERY = "__rackwise_discovery"
HEALTH = "__rackwise_health"
TOPOLOGY = "__rackwise_topology"


class ModuleFailedError(Exception):
    def __init__(self, result: Result) -> None:
        super().__init__(result.get("msg"))
        self.result = result


class RackwiseAction(ActionBase):
    """An action that is set up by ``rackwise_*`` variables. Subclasses write ``act``."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        self.validate_argument_spec({})
        self.task_vars = task_vars or {}
        self.variables = Variables(self._own_variable)
        self._module_warnings: list[object] = []
        try:
            self.state = State(state_folder(self.variables), bool(self._task.check_mode))
            result = self.act()
        except RackwiseError as error:
            return {"failed": True, "msg": str(error)}
        except ModuleFailedError as failure:
            return failure.result
        finally:
            self._remove_tmp_path(self._connection._shell.tmpdir)
        for warning in self.state.warnings:
            self.warn(warning)
        if self._module_warnings:
            result["warnings"] = self._module_warnings
        if self._task.diff and self.state.changes:
            result["diff"] = [*result.get("diff", ()), *(change.as_diff() for change in self.state.changes)]
        return {**result, "changed": bool(result.get("changed") or self.state.changes)}

    def act(self) -> Result:
        raise NotImplementedError

    def warn(self, message: str) -> None:
        Display().warning(message)

    def run_module(self, name: str, arguments: Mapping[str, object]) -> Result:
        result: Result = self._execute_module(f"rackwise.fleet.{name}", dict(arguments), task_vars=self.task_vars)
        self._module_warnings += result.pop("warnings", None) or ()
        if result.get("failed"):
            raise ModuleFailedError(result)
        return result

    def ask(self, module: str, arguments: Mapping[str, object]) -> Result:
        """Runs a module, and notes in the state folder whether the host could be reached."""
        host = self.task_vars["inventory_hostname"]
        try:
            result = self.run_module(module, arguments)
        except AnsibleConnectionFailure:
            store_contact(self.state, host, answered=False)
            raise
        store_contact(self.state, host, answered=True)
        return result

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

    def _own_variable(self, name: str) -> object:
        with _naming(name):
            return self._templar.template(self.task_vars[name]) if name in self.task_vars else None


class HostVariables:
    """Another host's variables. Ansible's templating is slow, so only values that need it go through it."""

    def __init__(self, hostvars: Any, host: str) -> None:
        self._hostvars, self._host = hostvars, host
        self.raw: Mapping[str, Any] = hostvars.raw_get(host)
        self.variables = Variables(self._lookup)

    def _lookup(self, name: str) -> object:
        value = self.raw.get(name)
        with _naming(name):
            return value if _is_literal(value) else _evaluated(self._hostvars[self._host][name])


def discovered_facts(variables: Mapping[str, Any]) -> Mapping[str, object] | None:
    """The facts that this run gathered. Cached ones won't do, since they may be of any age."""
    facts = variables.get(DISCOVERY, {}).get("ansible_facts", {})
    return facts if all(FACT_PREFIX + subject in facts for subject in SUBJECTS) else None


def _is_literal(value: object) -> bool:
    if isinstance(value, str):
        return "{" not in value
    if isinstance(value, (list, dict)):
        return all(map(_is_literal, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, (int, float))


def _evaluated(value: object) -> object:
    """Newer Ansible templates a container's items only when they are read."""
    if isinstance(value, Mapping):
        return {key: _evaluated(item) for key, item in value.items()}
    return [_evaluated(item) for item in value] if isinstance(value, list) else value


@contextlib.contextmanager
def _naming(variable: str) -> Iterator[None]:
    try:
        yield
    except AnsibleError as error:
        raise RackwiseError(f"{variable}: {error}") from None
