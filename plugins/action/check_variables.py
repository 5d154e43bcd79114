"""Refuses a bad variable on any host before any host is touched."""

from __future__ import annotations

from ..module_utils._node.errors import RackwiseError
from ..module_utils._node.outputs.features import is_refused_by_nfd
from ..module_utils._node.values import as_batches
from ..plugin_utils._action import Result
from ..plugin_utils._fleet.cluster.controller import read_role_settings
from ..plugin_utils._fleet.cluster.nodes import read_node_choices
from ..plugin_utils._fleet.fabric.scanning import read_scan_settings
from ..plugin_utils._fleet.fleet_settings import read_fleet_settings
from ..plugin_utils._fleet.health.role import read_health_role
from ..plugin_utils._fleet.health.settings import check_health_variables
from ..plugin_utils._fleet.kubernetes.settings import read_kubernetes_settings
from ..plugin_utils._fleet.labeler_settings import read_labeler_role
from ..plugin_utils._fleet.members import read_member, refuse_duplicate_names
from ..plugin_utils._fleet.node_settings import read_node_settings
from ..plugin_utils._fleet.sources.lldp_records import read_lldp_settings
from ..plugin_utils._fleet.state import state_folder
from ..plugin_utils._fleet.topology_labels import refuse_taken_keys
from ..plugin_utils._fleet_action import FleetAction, about

HOST_CHECKS = (
    read_scan_settings,
    read_lldp_settings,
    read_role_settings,
    read_node_choices,
    read_kubernetes_settings,
    read_labeler_role,
    check_health_variables,
    read_health_role,
)


class ActionModule(FleetAction):
    def act(self) -> Result:
        settings = read_fleet_settings(self.variables)
        self.select(settings.topologies.hosts, "rackwise_slurm_hosts")
        read_role_settings(self.variables)
        self.variables.get("serial", as_batches, None)
        fleet = dict.fromkeys(self.select(settings.hosts, "rackwise_fleet_hosts"))
        in_play = dict.fromkeys(self.task_vars["ansible_play_hosts_all"])
        site_keys = {label.key for label in read_node_settings(self.variables).site_labels}
        members, folders = [], set()
        for host in fleet | in_play:
            variables = self.host_variables(host).variables
            with about(host):
                if host in fleet:
                    members.append(read_member(host, variables))
                if host in in_play:
                    site_keys.update(label.key for label in read_node_settings(variables).site_labels)
                    for check in HOST_CHECKS:
                        check(variables)
                    folders.add(state_folder(variables))
        refuse_duplicate_names(members)
        refuse_taken_keys(settings.label_schemes, site_keys, "rackwise_site_labels")
        if len(folders) > 1:
            raise RackwiseError(
                f"rackwise_state_dir must be the same for all hosts, not {' and '.join(sorted(folders)[:2])}"
            )
        for key in sorted(filter(is_refused_by_nfd, site_keys)):
            self.warn(f"rackwise_site_labels: NFD drops {key} unless its extraLabelNs setting allows that namespace")
        return {}
