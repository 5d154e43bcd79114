"""Publishes the labels of a play's hosts, and the fleet's topology, through the Kubernetes API."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from ..module_utils._node.base.errors import RackwiseError
from ..module_utils._node.base.values import as_bool, as_labels
from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.fleet_action import FleetAction, about, one_at_a_time
from ..plugin_utils._ansible.host_variables import HostVariables
from ..plugin_utils._fleet.inputs.label_keys import LabelKeys, as_label_key, read_label_keys
from ..plugin_utils._fleet.kubernetes.api import connect
from ..plugin_utils._fleet.kubernetes.hosts import ClusterHost, describe_host
from ..plugin_utils._fleet.kubernetes.labelling import Labelling
from ..plugin_utils._fleet.kubernetes.nodes import Takeover, list_nodes
from ..plugin_utils._fleet.kubernetes.outcome import Outcome
from ..plugin_utils._fleet.kubernetes.settings import ClusterSettings, KubernetesSettings, read_kubernetes_settings
from ..plugin_utils._fleet.kubernetes.shared_objects import SharedObjects
from ..plugin_utils._fleet.labels.node_settings import read_node_settings
from ..plugin_utils._fleet.model.members import Member, read_member, refuse_duplicate_names
from ..plugin_utils._fleet.steps.fleet_settings import read_fleet_settings

# Set by the site playbook, whose play has hosts that never asked for this role.
ONLY_ENABLED = "__rackwise_only_enabled"


class ActionModule(FleetAction):
    @one_at_a_time
    def act(self) -> Result:
        self._in_play = _PlayVariables(self._task, self._templar, self.task_vars)
        chosen = self._chosen()
        if not chosen:
            return {"nodes": 0}
        settings = _common_settings(chosen)
        # The task runs as the play's first host, which may not be one of the cluster's.
        self.variables = self.host_variables(next(iter(chosen))).variables
        fleet_settings = read_fleet_settings(self.variables)
        outcome = Outcome(self.state.check_mode)
        hosts = self._describe(chosen, outcome)

        api = connect(settings.kubeconfig, settings.context, settings.timeout)
        self._nodes, self._source_keys = list_nodes(api), self._read_source_keys()
        fleet = self.locate(fleet_settings)
        takeover = Takeover(settings.topograph_keys, self._source_keys)
        labelled = Labelling(
            api, settings, self._nodes, fleet, fleet_settings.label_schemes, takeover, self.state, outcome
        ).publish(hosts)

        shared = SharedObjects(api, settings, self.variables, self.state, outcome)
        if settings.labels == "none":  # nothing marks our Nodes, so any of the fleet's may be one
            labelled |= self._nodes.keys() & {each.kubernetes_name for each in fleet.members if each.name not in chosen}
        if any(each.state == "present" for each in chosen.values()):
            shared.publish(fleet, fleet_settings, self._nodes, self.select)
        elif not labelled:
            shared.remove()
        return self._result(outcome, sum(host.node in self._nodes for host in hosts))

    def host_variables(self, host: str) -> HostVariables:
        return HostVariables(self._in_play, host) if host in self._in_play.hosts else super().host_variables(host)

    def _chosen(self) -> dict[str, KubernetesSettings]:
        chosen = {}
        for host in self._in_play.hosts:
            variables = self.host_variables(host).variables
            with about(host):
                if variables.get("kubernetes_enabled", as_bool, not self.task_vars.get(ONLY_ENABLED)):
                    chosen[host] = read_kubernetes_settings(variables)
        return chosen

    def _describe(self, chosen: Mapping[str, KubernetesSettings], outcome: Outcome) -> list[ClusterHost]:
        members, hosts = [], []
        for host, settings in chosen.items():
            hostvars = self.host_variables(host)
            with about(host):
                members.append(read_member(host, hostvars.variables))
            node = members[-1].kubernetes_name
            with outcome.attempting(host):
                if settings.state == "absent":
                    hosts.append(ClusterHost(host, node, is_absent=True))
                else:
                    node_settings = read_node_settings(hostvars.variables)
                    hosts.append(describe_host(host, node, node_settings, self.facts_of(host, hostvars)))
        refuse_duplicate_names(members)
        return hosts

    def _read_source_keys(self) -> set[str]:
        keys = self.variables.get("placement_labels", read_label_keys, LabelKeys("")).by_meaning().values()
        return {*keys, *filter(None, [self.variables.get("topology_label_authority", as_label_key, None)])}

    def _member(self, host: str) -> Member:
        """Labels that others have put on a Node count as its existing labels."""
        member = super()._member(host)
        node = self._nodes.get(member.kubernetes_name)
        live = {key: value for key, value in node.foreign.items() if key in self._source_keys} if node else {}
        return replace(member, labels={**as_labels(live, host), **member.labels})

    def _result(self, outcome: Outcome, nodes: int) -> Result:
        for warning in (*outcome.warnings, *outcome.conflict_messages()):
            self.warn(warning)
        counts = {"nodes": nodes, "written": len(outcome.changes), "conflicts": len(outcome.conflicts)}
        result: Result = {**counts, "changed": bool(outcome.changes)}
        if self._task.diff:
            result["diff"] = [change.as_diff() for change in sorted(outcome.changes, key=lambda change: change.path)]
        return {**result, "failed": True, "msg": outcome.failure_message()} if outcome.failures else result


def _common_settings(chosen: Mapping[str, KubernetesSettings]) -> ClusterSettings:
    first, common = next((host, settings.cluster) for host, settings in chosen.items())
    for host, settings in chosen.items():
        if settings.cluster != common:
            name = next(f.name for f in fields(common) if getattr(common, f.name) != getattr(settings.cluster, f.name))
            raise RackwiseError(
                f"rackwise_kubernetes_{name} differs between {first} and {host}; give each cluster a play of its own"
            )
    return common


class _PlayVariables:
    """Like ``hostvars``, but with the variables of the play and the role, as each host's own task would see them."""

    def __init__(self, task: Any, templar: Any, task_vars: Mapping[str, Any]) -> None:
        self._task, self._templar = task, templar
        self.hosts: dict[str, dict[str, Any] | None] = dict.fromkeys(map(str, task_vars["ansible_play_hosts_all"]))

    def raw_get(self, host: str) -> dict[str, Any]:
        variables = self.hosts[host]
        if variables is None:
            manager = self._task.get_variable_manager()
            # Left to itself, the manager lists the whole play anew for each host.
            variables = self.hosts[host] = manager.get_vars(
                self._task.get_play(), manager._inventory.get_host(host), self._task, _hosts=[host], _hosts_all=[host]
            )
        return variables

    def __getitem__(self, host: str) -> _Templated:
        variables = self.raw_get(host)
        return _Templated(variables, self._templar.copy_with_new_env(available_variables=variables))


class _Templated:
    def __init__(self, variables: Mapping[str, Any], templar: Any) -> None:
        self._variables, self._templar = variables, templar

    def __getitem__(self, name: str) -> object:
        return self._templar.template(self._variables[name])
