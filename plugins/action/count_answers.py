"""Counts the hosts that the discover playbook has described."""

from __future__ import annotations

from ..plugin_utils._ansible.action import DISCOVERY, Result, discovered_facts
from ..plugin_utils._ansible.fleet_action import FleetAction
from ..plugin_utils._fleet.report.stats import some_hosts


class ActionModule(FleetAction):
    def act(self) -> Result:
        hosts = self.task_vars["ansible_play_hosts_all"]
        unreachable, failed = [], []
        for host in hosts:
            variables = self.host_variables(host).raw
            if variables.get(DISCOVERY, {}).get("unreachable"):
                unreachable.append(host)
            elif discovered_facts(variables) is None:
                failed.append(host)
        described = len(hosts) - len(unreachable) - len(failed)
        counts = {"hosts": len(hosts), "described": described}
        return self.stats("discover", {**counts, "unreachable": some_hosts(unreachable), "failed": some_hosts(failed)})
