"""Refuses a bad variable on any host before any host is touched."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from ..module_utils._node.base.errors import RackwiseError
from ..module_utils._node.base.values import as_batches
from ..module_utils._node.features.files import is_refused_by_nfd
from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.fleet_action import FleetAction, about
from ..plugin_utils._fleet.health.role import read_health_role
from ..plugin_utils._fleet.health.settings import check_health_variables
from ..plugin_utils._fleet.inputs.distinct import DistinctReader
from ..plugin_utils._fleet.inputs.variables import PREFIX
from ..plugin_utils._fleet.kubernetes.settings import read_kubernetes_settings
from ..plugin_utils._fleet.labels.labeler_settings import read_labeler_role
from ..plugin_utils._fleet.labels.node_settings import read_node_settings
from ..plugin_utils._fleet.labels.topology_labels import refuse_taken_keys
from ..plugin_utils._fleet.model.members import read_member, refuse_duplicate_names
from ..plugin_utils._fleet.report.settings import read_report_settings
from ..plugin_utils._fleet.slurm.site.controller import read_role_settings
from ..plugin_utils._fleet.slurm.site.nodes import read_node_choices
from ..plugin_utils._fleet.state.changes import read_history_days
from ..plugin_utils._fleet.state.folder import StateLocation, read_home
from ..plugin_utils._fleet.state.lldp import read_lldp_settings
from ..plugin_utils._fleet.steps.fleet_settings import read_fleet_settings
from ..plugin_utils._fleet.topology.fabric.scanning import read_scan_settings

FLEET_CHECKS = (read_role_settings, read_report_settings)
HOST_CHECKS = (
    read_history_days,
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
        for check in FLEET_CHECKS:
            check(self.variables)
        self.variables.get("serial", as_batches, None)
        if not self.job.is_slice():  # which may have none of a group's hosts
            self.select(settings.topologies.hosts, "rackwise_slurm_hosts")
            self.select(settings.hosts, "rackwise_fleet_hosts")

        nodes, homes = DistinctReader(read_node_settings), DistinctReader(read_home)
        self._read_hosts(settings.hosts, [nodes, homes, *map(DistinctReader, HOST_CHECKS)])
        every_node = (read_node_settings(self.variables), *nodes.values.values())
        site_keys = {label.key for node in every_node for label in node.site_labels}
        refuse_taken_keys(settings.label_schemes, site_keys, "rackwise_site_labels")
        _refuse_several(set(homes.values.values()))
        for key in sorted(filter(is_refused_by_nfd, site_keys)):
            self.warn(f"rackwise_site_labels: NFD drops {key} unless its extraLabelNs setting allows that namespace")
        return {}

    def _read_hosts(self, fleet_pattern: str, readers: Sequence[DistinctReader[Any]]) -> None:
        fleet = dict.fromkeys(self.hosts_matching(fleet_pattern))
        in_play = dict.fromkeys(self.task_vars["ansible_play_hosts_all"])
        members = []
        for host in fleet | in_play:
            hostvars = self.host_variables(host)
            with about(host):
                if host in fleet:
                    members.append(read_member(host, hostvars.variables))
                if host in in_play:
                    names = [name for name in hostvars.raw if str(name).startswith(PREFIX)]
                    for reader in readers:
                        reader.add(hostvars.variables, names)
        refuse_duplicate_names(members)


def _refuse_several(homes: Collection[StateLocation]) -> None:
    if len(homes) > 1:
        variable = "rackwise_state_host" if len({home.host for home in homes}) > 1 else "rackwise_state_dir"
        raise RackwiseError(
            f"{variable} must be the same for all hosts, not {' and '.join(sorted(map(str, homes))[:2])}"
        )
