"""Clears retired hosts' Kubernetes Nodes, archives their records, and says what is left."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ..module_utils._node.base.values import as_name
from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.fleet_action import FleetAction, about, one_at_a_time
from ..plugin_utils._fleet.health.helm import Profiles
from ..plugin_utils._fleet.inputs.hostlist import abridge
from ..plugin_utils._fleet.kubernetes.outcome import Outcome
from ..plugin_utils._fleet.kubernetes.retiring import clear_nodes, likely_nodes
from ..plugin_utils._fleet.kubernetes.settings import ClusterSettings, configured_cluster
from ..plugin_utils._fleet.state.archive import archive_hosts
from ..plugin_utils._fleet.steps.retirement import Retirement, named_hosts, summarise_retirement

CLEARING = "__rackwise_clearing"  # where the playbook registers each node's answer


class ActionModule(FleetAction):
    @one_at_a_time
    def act(self) -> Result:
        hosts = named_hosts(self.variables.lookup("target"), self.task_vars["groups"], self.state)
        inventory = set(self.hosts_matching("all"))
        answers = {host: self.host_variables(host).raw.get(CLEARING, {}) for host in hosts if host in inventory}
        outcome = Outcome(self.state.check_mode)
        nodes = self._clear_kubernetes(hosts, inventory, outcome)
        self.state.changes += outcome.changes
        self._forget_profiles(hosts, inventory)
        retirement = Retirement(
            hosts=hosts,
            listed=list(answers),
            unreachable=[host for host, answer in answers.items() if answer.get("unreachable")],
            failures={
                host: str(answer.get("msg"))
                for host, answer in answers.items()
                if answer.get("failed") and not answer.get("unreachable")
            },
            archived=archive_hosts(self.state, hosts),
            nodes=nodes,
            kubernetes_left=[*outcome.warnings, *filter(None, [outcome.failure_message()])],
        )
        summary = summarise_retirement(retirement, self.state)
        self.show(summary)
        if retirement.failures or outcome.failures:
            return {"failed": True, "msg": "not everything could be removed; mend the causes above, and retire again"}
        return {"summary": summary}

    def _clear_kubernetes(self, hosts: Sequence[str], inventory: set[str], outcome: Outcome) -> list[str]:
        """A host that has left the inventory may be in any of its clusters. A Node that another host has is spared."""
        gone = {host: likely_nodes(self.state, host) for host in hosts if host not in inventory}
        sought: dict[ClusterSettings, dict[str, list[str]]] = defaultdict(lambda: dict(gone))
        retiring, in_use = set(hosts), set[str]()
        for host in inventory or [self.task_vars["inventory_hostname"]]:
            variables = self.host_variables(host).variables
            with about(host):
                node = variables.get("kubernetes_name", as_name, host)
                cluster = configured_cluster(variables) if gone or host in retiring else None
            if cluster:
                sought[cluster] |= {host: [node]} if host in retiring else {}
            if host not in retiring:
                in_use.add(node)
        found: dict[str, str] = {}
        for cluster, names in sought.items():
            with outcome.attempting("Kubernetes"):
                found |= clear_nodes(cluster, names, in_use, outcome)
        missing = {host for names in sought.values() for host in names}.difference(found)
        if missing and not outcome.failures:
            outcome.warnings.append(f"{abridge(missing)}: Kubernetes was left alone, having no Node of that host's own")
        return sorted(set(found.values()).difference(subject for subject, _cause in outcome.failures))

    def _forget_profiles(self, hosts: Sequence[str], inventory: set[str]) -> None:
        profiles = Profiles(self.state, inventory)
        with profiles.locked():
            for host in filter(profiles.installed_on, hosts):
                profiles.record(host, None)
