"""Installs or removes the labeler service."""

from __future__ import annotations

from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.install_action import InstallAction
from ..plugin_utils._fleet.labels.labeler_settings import read_labeler_role
from ..plugin_utils._fleet.labels.node_settings import read_node_settings


class ActionModule(InstallAction):
    def act(self) -> Result:
        role, node = read_labeler_role(self.variables), read_node_settings(self.variables)
        if role.state == "absent":
            return self.run_module("labeler_service", {"state": "absent"})
        arguments = {
            **node.probe_arguments(),
            "path": node.features_dir,
            "interval": role.interval,
            "tool_interval": role.tool_interval,
            "sets": list(node.labels.sets),
            "rbln_family": node.labels.rbln_family,
            "gpu_selectors": node.labels.gpu_selectors,
            "mig_strategy": node.labels.mig_strategy,
        }
        return self.install("labeler_service", arguments)
