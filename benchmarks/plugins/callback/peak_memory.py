"""Prints the most memory that Ansible's main process has held."""

from __future__ import annotations

import re
from pathlib import Path

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"

    def v2_playbook_on_stats(self, stats: object) -> None:
        # getrusage would include what the benchmark held when it started this process.
        self._display.display(re.findall("VmHWM.*", Path("/proc/self/status").read_text())[0])
