"""Makes a node's labels on the controller, and writes them to its features.d folder."""

from __future__ import annotations

from ..module_utils._node.labels.syntax import Labels
from ..module_utils._node.outputs.features import NODE_FILE, SITE_FILE, TOPOLOGY_FILE
from ..plugin_utils._action import RackwiseAction, Result, discovered_facts
from ..plugin_utils._fleet.decode import read_facts
from ..plugin_utils._fleet.node_settings import NodeSettings, read_node_settings


class ActionModule(RackwiseAction):
    def act(self) -> Result:
        settings = read_node_settings(self.variables)
        removed: dict[str, Labels] = {name: {} for name in (NODE_FILE, SITE_FILE, TOPOLOGY_FILE)}
        files = self._label_files(settings) if settings.features_state == "present" else removed
        return self.run_module("feature_files", {"path": settings.features_dir, "files": files})

    def _label_files(self, settings: NodeSettings) -> dict[str, Labels]:
        topology = self.topology_labels()
        facts = discovered_facts(self.task_vars)
        if facts is None:
            facts = self.run_module("node_facts", settings.probe_arguments())["ansible_facts"]
        files = settings.label_files(read_facts(facts))
        # A controller that knows nothing of a host's place must not take its topology labels away.
        return files if topology is None else {**files, TOPOLOGY_FILE: topology}
