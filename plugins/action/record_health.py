"""Checks a node and keeps its verdicts on the controller, in one task."""

from __future__ import annotations

import json

from ..plugin_utils._ansible.action import DISCOVERY, RackwiseAction, Result
from ..plugin_utils._fleet.health.settings import criteria, previewed_expectation, question
from ..plugin_utils._fleet.state.health import store_health


class ActionModule(RackwiseAction):
    def act(self) -> Result:
        host = self.task_vars["inventory_hostname"]
        if self.task_vars.get(DISCOVERY, {}).get("unreachable"):  # trying again would cost another timeout
            return {"skipped": True, "msg": "The host is unreachable."}
        arguments = question(self.variables, host, self.topology_labels())
        report = self.ask("health_info", arguments)
        record = store_health(self.state, host, report, criteria(self.variables))
        result: Result = {"answered": True}
        if self.state.check_mode:  # nothing was stored, yet the run should list what it found
            result["record_json"] = json.dumps(record)
        if (expect := previewed_expectation(self.variables)) is not None:
            checks = self.run_module("health_info", {**arguments, "expect": expect})["checks"]
            result["would_fail"] = {name: each["message"] for name, each in checks.items() if each["status"] == "fault"}
        return result
