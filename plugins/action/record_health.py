"""Checks a node and keeps its verdicts on the controller, in one task."""

from __future__ import annotations

import json

from ansible.errors import AnsibleConnectionFailure

from ..plugin_utils._action import DISCOVERY, ModuleFailedError, RackwiseAction, Result
from ..plugin_utils._fleet.health.records import store_health, store_silence
from ..plugin_utils._fleet.health.settings import criteria, previewed_expectation, question


class ActionModule(RackwiseAction):
    def act(self) -> Result:
        host = self.task_vars["inventory_hostname"]
        if self.task_vars.get(DISCOVERY, {}).get("unreachable"):  # trying again would cost another timeout
            return {"skipped": True, "msg": "unreachable", **self._unstored(store_silence(self.state, host))}
        arguments = question(self.variables, host, self.topology_labels())
        try:
            report = self.run_module("health_info", arguments)
        except AnsibleConnectionFailure as error:
            return {"unreachable": True, "msg": str(error), **self._unstored(store_silence(self.state, host))}
        except ModuleFailedError as failure:
            return {**failure.result, **self._unstored(store_silence(self.state, host))}
        result = self._unstored(store_health(self.state, host, report, criteria(self.variables)))
        if (expect := previewed_expectation(self.variables)) is not None:
            checks = self.run_module("health_info", {**arguments, "expect": expect})["checks"]
            result["would_fail"] = {name: each["message"] for name, each in checks.items() if each["status"] == "fault"}
        return result

    def _unstored(self, record: object) -> Result:
        """Check mode stores nothing, yet should list what this run found."""
        return {"record_json": json.dumps(record)} if self.state.check_mode else {}
