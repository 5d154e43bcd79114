"""What the actions that talk to the state host share."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._node.base.errors import RackwiseError
from .action import ModuleFailedError, RackwiseAction, Result


class TransferAction(RackwiseAction):
    def exchange(self, direction: str) -> Result:
        """Hands the working copy's archive to the state host, and for a fetch brings the answer back in its place."""
        if self._task.delegate_to != self.home.host:
            raise RackwiseError(f"this task must be delegated to rackwise_state_host, which is {self.home.host}")
        try:
            return self._exchange(direction)
        except (AnsibleError, ModuleFailedError) as error:
            # A failure, because an unreachable host would be taken for one of the fleet's, and ignored.
            raise RackwiseError(f"cannot {direction} the state folder {self.home}: {error}") from None

    def _exchange(self, direction: str) -> Result:
        shell: Any = self._connection._shell
        folder = shell.tmpdir or self._make_tmp_path()
        archive = shell.join_path(folder, "state.zip")
        self._transfer_file(self.working_copy.archive, archive)
        if self._is_become_unprivileged():  # two users share the archive, and its folder admits no other
            self._remote_chmod([archive], "a+rw")
            self._fixup_perms2([folder])
        result = self.run_module("state_files", {"path": self.home.folder, "archive": archive, "direction": direction})
        if direction == "fetch":
            self._connection.fetch_file(archive, self.working_copy.archive)
        return result
