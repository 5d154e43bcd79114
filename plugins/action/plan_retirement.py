"""Checks the names of the hosts to retire, before anything is removed."""

from __future__ import annotations

from ..module_utils._node.base.errors import RackwiseError
from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.fleet_action import FleetAction, about
from ..plugin_utils._fleet.inputs.hostlist import abridge
from ..plugin_utils._fleet.kubernetes.settings import configured_cluster
from ..plugin_utils._fleet.labels.node_settings import read_node_settings
from ..plugin_utils._fleet.state.folder import read_home
from ..plugin_utils._fleet.steps.retirement import named_hosts


class ActionModule(FleetAction):
    def act(self) -> Result:
        hosts = named_hosts(self.variables.lookup("target"), self.task_vars["groups"], self.state)
        listed = set(hosts).intersection(self.hosts_matching("all"))
        if excluded := listed.difference(self.task_vars["ansible_play_hosts_all"]):
            raise RackwiseError(f"target: --limit leaves out {abridge(excluded)}")
        for host in listed:
            variables = self.host_variables(host).variables
            with about(host):
                read_node_settings(variables)
                configured_cluster(variables)
                if read_home(variables) != self.home:
                    other = self.task_vars["inventory_hostname"]
                    raise RackwiseError(f"its state folder is not that of {other}; --limit the run to its own fleet")
        return {"hosts": hosts, "listed": [host for host in hosts if host in listed]}
