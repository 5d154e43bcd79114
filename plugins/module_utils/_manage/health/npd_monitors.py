"""Node Problem Detector's custom plugin monitors."""

from __future__ import annotations

import json
import math
from typing import Mapping, NamedTuple, Sequence

from ..._node.base.timeouts import longest_round
from ..._node.checks.site.judge import healthy_message
from ..._node.health.cache import DEFAULT_CONFIG, DEFAULT_STATE
from ..._node.health.config import HealthConfig
from ..._node.model.verdict import NPD_MESSAGE_BYTES

_SPARE_SECONDS = 15  # for starting Python, and for a rule that waits for another's round
# NPD takes exit code 1 for a fault, and that is also Python's code for a program that it can't load or that crashes.
_LAUNCHER = """\
import sys
try:
    import zipimport
    del sys.argv[0]
    sys.path.insert(0, sys.argv[0])
    exec(zipimport.zipimporter(sys.argv[0]).get_code("__main__"))
except BaseException as error:
    if isinstance(error, SystemExit) and isinstance(error.code, int):
        raise
    print("rackwise is missing or cannot run on this node: " + type(error).__name__)
    sys.exit(2)
"""


class Monitors(NamedTuple):
    conditions: Mapping[str, str]  # each enforcing check's name, and its message when it passes
    interval: int
    timeout: int


def monitors_of(config: HealthConfig) -> Monitors:
    conditions = {name: healthy_message(name) for name, choice in config.checks.items() if choice.mode == "enforcing"}
    return Monitors(conditions, config.interval, math.ceil(longest_round(config.round_timeout)) + _SPARE_SECONDS)


def check_arguments(root: str, config: str = DEFAULT_CONFIG, state: str = DEFAULT_STATE) -> list[str]:
    """Naming the config makes its absence an error, where the program would otherwise go by its defaults."""
    return ["check", "--root", root, "--config", config, "--state-dir", state]


def plugin_command(python: str, program: str, arguments: Sequence[str]) -> list[str]:
    """One launch. NPD does not start if a rule's path is missing, so that is the interpreter's and not ours."""
    return [python, "-ISc", _LAUNCHER, program, *arguments]


def healthy_reason(check: str) -> str:
    return f"{check}HasNoIssues"


def fault_reason(check: str) -> str:
    return f"{check}HasIssues"


def monitor_files(monitors: Monitors, command: Sequence[str]) -> dict[str, str]:
    """Text by file name. A result publishes all its file's conditions, run or not, so each has a file to itself."""
    return {
        f"rackwise-{check}.json": json.dumps(_monitor(check, monitors, command), indent=2) + "\n"
        for check in monitors.conditions
    }


def _monitor(check: str, monitors: Monitors, command: Sequence[str]) -> dict[str, object]:
    path, *arguments = command
    return {
        "plugin": "custom",
        "source": "rackwise",
        "metricsReporting": True,
        "pluginConfig": {
            "invoke_interval": f"{monitors.interval}s",
            "timeout": f"{monitors.timeout}s",
            "max_output_length": NPD_MESSAGE_BYTES,
            "concurrency": 1,
            "enable_message_change_based_condition_update": True,
            "skip_initial_status": True,
        },
        "conditions": [{"type": check, "reason": healthy_reason(check), "message": monitors.conditions[check]}],
        "rules": [
            {
                "type": "permanent",
                "condition": check,
                "reason": fault_reason(check),
                "path": path,
                "args": [*arguments, "--npd", check],
                "timeout": f"{monitors.timeout}s",
            }
        ],
    }
