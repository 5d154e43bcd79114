"""Makes a node's labels on the controller, and writes them to its features.d folder."""

from __future__ import annotations

from ..module_utils._node.features.files import NODE_FILE, SITE_FILE, TOPOLOGY_FILE
from ..module_utils._node.labels.syntax import Labels
from ..plugin_utils._ansible.action import RackwiseAction, Result, discovered_facts
from ..plugin_utils._fleet.inputs.decode import read_facts
from ..plugin_utils._fleet.labels.node_settings import NodeSettings, read_node_settings


class ActionModule(RackwiseAction):
    def act(self) -> Result:
        settings = read_node_settings(self.variables)
        removed: dict[str, Labels] = {name: {} for name in (NODE_FILE, SITE_FILE, TOPOLOGY_FILE)}
        wanted = self._wanted(settings) if settings.features_state == "present" else {"files": removed}
        return self.run_module("feature_files", {"path": settings.features_dir, **wanted})

    def _wanted(self, settings: NodeSettings) -> Result:
        topology = self.topology_labels()
        facts = discovered_facts(self.task_vars)
        if facts is None:
            facts = self.run_module("node_facts", settings.probe_arguments())["ansible_facts"]
        node = read_facts(facts)
        files = settings.label_files(node)
        if topology is not None:  # a controller that knows nothing of a host's place must not take its labels away
            files[TOPOLOGY_FILE] = topology
        return {"files": files, "in_doubt": settings.doubts(node)}
