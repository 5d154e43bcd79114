"""Removes from a node all that the health_checks, labeler and features roles put there."""

from __future__ import annotations

from ..module_utils._node.features.files import NODE_FILE, SITE_FILE, TOPOLOGY_FILE
from ..plugin_utils._ansible.action import ModuleFailedError, RackwiseAction, Result
from ..plugin_utils._fleet.labels.node_settings import read_node_settings


class ActionModule(RackwiseAction):
    def act(self) -> Result:
        folder = read_node_settings(self.variables).features_dir
        no_labels: Result = {name: {} for name in (NODE_FILE, SITE_FILE, TOPOLOGY_FILE)}
        removals: dict[str, tuple[str, Result]] = {
            # Without a slurm_name, a node that the checks drained stays drained.
            "the health checks": ("health_service", {"state": "absent"}),
            "the labeler": ("labeler_service", {"state": "absent"}),
            "the files in features.d": ("feature_files", {"path": folder, "files": no_labels}),
        }
        results, left = [], []
        for what, (module, arguments) in removals.items():
            try:
                results.append(self.run_module(module, arguments))
            except ModuleFailedError as failure:
                left.append(f"{what} ({failure})")
        return {
            "changed": any(each.get("changed") for each in results),
            "diff": [diff for each in results for diff in each.get("diff", ())],
            **({"failed": True, "msg": ", ".join(left)} if left else {}),
        }
