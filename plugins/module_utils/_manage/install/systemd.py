"""systemd's units, through ``systemctl``."""

from __future__ import annotations

import os
from typing import Iterable

from ..._node.base.errors import RackwiseError
from ..._node.machine.tools import LiveTools, ToolResult

UNIT_FOLDER = "/etc/systemd/system"
_TIMEOUT = 3600  # a unit's own deadline comes first


def is_booted() -> bool:
    return os.path.isdir("/run/systemd/system")


def is_active(unit: str) -> bool:
    return attempt_systemctl("is-active", unit).status == "ok"


def is_enabled_and_active(unit: str) -> bool:
    return is_active(unit) and attempt_systemctl("is-enabled", unit).status == "ok"


def unit_property(unit: str, name: str) -> str:
    return attempt_systemctl("show", f"--property={name}", unit).stdout.strip().partition("=")[2]


def log_lines(invocation: str, most: int) -> list[str]:
    """The last that one start of a unit has logged."""
    command = ["journalctl", "--quiet", "--all", "--output=cat", f"--lines={most}"]
    return LiveTools(60).run([*command, f"_SYSTEMD_INVOCATION_ID={invocation}"]).stdout.splitlines()


def systemctl(*arguments: str) -> None:
    result = attempt_systemctl(*arguments)
    if result.status != "ok":
        raise RackwiseError(f"systemctl {' '.join(arguments)} {result.problem()}; journalctl has the unit's log")


def attempt_systemctl(*arguments: str) -> ToolResult:
    return LiveTools(_TIMEOUT).run(["systemctl", *arguments])


def quoted(word: str) -> str:
    """A word of a unit's setting, with no specifier in it."""
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def command_line(words: Iterable[str]) -> str:
    return " ".join(quoted(word.replace("$", "$$")) for word in words)
