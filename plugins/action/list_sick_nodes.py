"""Prints the play's sick nodes, and can fail the run for them."""

from __future__ import annotations

import json

from ..plugin_utils._ansible.action import HEALTH, Result
from ..plugin_utils._ansible.fleet_action import FleetAction
from ..plugin_utils._fleet.health.settings import read_fail_on
from ..plugin_utils._fleet.health.sick_list import failing_hosts, preview, sick_list
from ..plugin_utils._fleet.inputs.hostlist import abridge, counted
from ..plugin_utils._fleet.report.stats import health_stats
from ..plugin_utils._fleet.state.folder import DamagedFileError
from ..plugin_utils._fleet.state.health import HealthRecord, load_health, read_health


class ActionModule(FleetAction):
    def act(self) -> Result:
        hosts = self.task_vars["ansible_play_hosts_all"]
        answers = {host: self.host_variables(host).raw.get(HEALTH, {}) for host in hosts}
        records = {host: self._record(host, answer) for host, answer in answers.items()}
        would_fail = {host: answer["would_fail"] for host, answer in answers.items() if "would_fail" in answer}
        silent = {host for host, answer in answers.items() if not answer.get("answered")}
        summary = sick_list(records, silent) + (preview(records, would_fail) if would_fail else [])
        self.show(summary)
        stats = self.stats("health", health_stats(records, silent))
        fail_on = read_fail_on(self.variables)
        if failing := failing_hosts(records, silent, fail_on):
            message = f"rackwise_health_fail_on is {fail_on}, which holds for {counted(len(failing), 'host')}"
            return {**stats, "failed": True, "msg": f"{message}: {abridge(failing)}"}
        return {**stats, "summary": summary}

    def _record(self, host: str, answer: Result) -> HealthRecord:
        if "record_json" in answer:
            return read_health(json.loads(answer["record_json"]))
        try:
            return load_health(self.state, host) or HealthRecord()
        except DamagedFileError as error:
            self.warn(str(error))
            return HealthRecord()
