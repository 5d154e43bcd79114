"""Brings the state folder from the state host, and refuses fleet-wide work in a slice."""

from __future__ import annotations

from collections.abc import Collection

from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.transfer_action import TransferAction


class ActionModule(TransferAction):
    options = {  # noqa: RUF012
        "fleet_wide": {"type": "bool", "default": False},
        "records": {"type": "str", "choices": ["play", "all"]},
    }

    def act(self) -> Result:
        is_fleet_wide = self.arguments["fleet_wide"]
        if is_fleet_wide:
            self.job.refuse_slice()
        if not self.home.host:
            return {"skipped": True, "msg": "The state folder is on the controller."}
        records = self.arguments["records"] or ("all" if is_fleet_wide else "play")
        files = self._fetch(None if records == "all" else list(map(str, self.task_vars["ansible_play_hosts_all"])))
        if is_fleet_wide:
            self.job.refuse_likely_slice(self.open_state(), self.hosts_matching("all"))
        return {"files": files}

    def _fetch(self, hosts: Collection[str] | None) -> int:
        """Fleet-wide work always asks again, to build on what other jobs have saved meanwhile."""
        with self.working_copy.locked():
            if hosts is not None and self.working_copy.covers(hosts):
                return 0
            self.working_copy.write_request(hosts)
            folder = self.exchange("fetch")["folder"]
            return self.working_copy.take_answer(hosts, f"{self.home.host}:{folder}")
