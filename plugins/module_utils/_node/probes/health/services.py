"""Whether a daemon runs, under systemd or in a container."""

from __future__ import annotations

from typing import Sequence

from ...base.parsing import pairs
from ...machine.host import Host

_ACTIVE_UNITS = "run/systemd/units"
_UNIT_FOLDERS = ("etc/systemd/system", "usr/lib/systemd/system", "lib/systemd/system")
_KERNEL_NAME_LENGTH = 15
_IS_RUNNING = {"active": True, "reloading": True, "inactive": False, "failed": False, "activating": False}


def has_process(host: Host, program: str) -> bool:
    """A capture keeps no other process's name."""
    name = f"{program[:_KERNEL_NAME_LENGTH]}\n".encode()
    return any(host.mentions(f"proc/{pid}/comm", name) for pid in host.entries("proc") if pid.isdigit())


def is_running(host: Host, units: Sequence[str], program: str, *, may_ask: bool) -> bool | None:
    """None where it has no unit and is not seen, or where systemd gives no answer."""
    if any(_is_linked(host, unit) for unit in units):
        return True
    if has_process(host, program):
        return True
    if host.exists(_ACTIVE_UNITS):
        return False if any(host.exists(f"{folder}/{unit}") for folder in _UNIT_FOLDERS for unit in units) else None
    for unit in units if may_ask else ():
        said = pairs(host.run("systemctl", "show", "--property=LoadState,ActiveState", unit).stdout, "=")
        if said.get("LoadState") != "not-found":
            return _IS_RUNNING.get(said.get("ActiveState", ""))
    return None


def _is_linked(host: Host, unit: str) -> bool:
    """While a unit runs, systemd keeps a link whose text is the id of that run."""
    return host.link_name(f"{_ACTIVE_UNITS}/invocation:{unit}") is not None
