"""Prints the fleet's summary as plain text, which the debug module can't."""

from __future__ import annotations

from ..plugin_utils._ansible.action import TOPOLOGY, Result
from ..plugin_utils._ansible.fleet_action import FleetAction


class ActionModule(FleetAction):
    def act(self) -> Result:
        summary = self.task_vars.get(TOPOLOGY, {}).get("summary", [])
        self.show(summary)
        return {"summary": summary}
