"""Gathers a node's facts and keeps them on the controller, in one task."""

from __future__ import annotations

from ..plugin_utils._ansible.action import RackwiseAction, Result
from ..plugin_utils._fleet.inputs.decode import read_facts
from ..plugin_utils._fleet.labels.node_settings import read_node_settings
from ..plugin_utils._fleet.state.changes import read_history_days, record_changes
from ..plugin_utils._fleet.state.facts import HOST_LABELS_FILE, load_facts, store_record
from ..plugin_utils._fleet.state.folder import host_file
from ..plugin_utils._fleet.state.lldp import record_neighbours
from ..plugin_utils._fleet.topology.fabric.scanning import scan_fabrics


class ActionModule(RackwiseAction):
    def act(self) -> Result:
        host = self.task_vars["inventory_hostname"]
        settings = read_node_settings(self.variables)
        result = self.ask("node_facts", settings.probe_arguments())
        facts = read_facts(result["ansible_facts"])
        with self.state.locked(host_file(host, "")):  # or two runs would each add to the same history
            record_changes(self.state, host, load_facts(self.state, host), facts, read_history_days(self.variables))
            store_record(self.state, host, facts)
            self.state.write(host_file(host, HOST_LABELS_FILE), {"files": settings.label_files(facts)})
        scan_fabrics(host, facts, self.variables, self.state, self.run_module)
        record_neighbours(host, facts, self.variables, self.state, self.run_module)
        return result
