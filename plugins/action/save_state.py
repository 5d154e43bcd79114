"""Sends what the run has changed in the state folder back to the state host."""

from __future__ import annotations

from ..module_utils._node.base.errors import RackwiseError
from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.transfer_action import TransferAction


class ActionModule(TransferAction):
    def act(self) -> Result:
        if not self.home.host or self._task.check_mode:
            return {"skipped": True, "msg": "There is nothing to send."}
        with self.working_copy.locked(), self.working_copy.saving() as files:
            overtaken = self.exchange("save")["overtaken"] if files else []
        if overtaken:
            raise RackwiseError(
                f"another job changed {', '.join(overtaken)} in {self.home} meanwhile. "
                "Its topology is kept and this job's is not: run this job again"
            )
        return {"files": files}  # not a change, since the steps that wrote the files have reported theirs
