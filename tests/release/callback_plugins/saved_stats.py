"""Saves what ``set_stats`` published, so that no test has to find it on the console."""

import json
import os
from pathlib import Path

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "saved_stats"

    def v2_playbook_on_stats(self, stats):
        Path(os.environ["SAVED_STATS"]).write_text(json.dumps(stats.custom.get("_run", {})))
