"""Whether a daemon runs, under systemd or in a container."""

from __future__ import annotations

from typing import Sequence

from ...base.parsing import pairs
from ...machine.host import Host
from ...machine.tools import KERNEL_NAME_LENGTH
from ...model.readings.gpu import Service

_ACTIVE_UNITS = "run/systemd/units"
_UNIT_FOLDERS = ("etc/systemd/system", "usr/lib/systemd/system", "lib/systemd/system")
_IS_RUNNING = {"active": True, "reloading": True, "inactive": False, "failed": False, "activating": False}
_IS_RUNNING_BY_EXIT_CODE = {0: True, 3: False, 4: None}  # 4: there is no such unit


def has_process(host: Host, program: str) -> bool:
    """A capture keeps no other process's name."""
    name = f"{program[:KERNEL_NAME_LENGTH]}\n".encode()
    return any(host.mentions(f"proc/{pid}/comm", name) for pid in host.entries("proc") if pid.isdigit())


def read_service(host: Host, units: Sequence[str], program: str, *, may_ask: bool) -> Service:
    if any(_is_linked(host, unit) for unit in units) or has_process(host, program):
        return Service(is_running=True)
    is_installed = any(host.exists(f"{folder}/{unit}") for folder in _UNIT_FOLDERS for unit in units)
    if is_installed and host.exists(_ACTIVE_UNITS):
        return Service(is_running=False)
    found = Service()
    for unit in units if may_ask else ():
        answer = _ask(host, unit)
        if answer.is_running:
            return answer
        if found.is_running is None and answer != Service():
            found = answer
    return found


def _ask(host: Host, unit: str) -> Service:
    """``show`` comes first, since an older ``is-active`` calls a unit that does not exist stopped."""
    shown = host.run("systemctl", "show", "--property=LoadState,ActiveState", unit)
    if "not been booted with systemd" in shown.stderr:  # so there is no unit
        return Service()
    said = pairs(shown.stdout, "=")
    if "LoadState" in said:
        return Service(None if said["LoadState"] == "not-found" else _IS_RUNNING.get(said.get("ActiveState", "")))
    # A recording may have any of these spellings.
    names = (unit, unit.rpartition(".")[0])
    results = (host.run("systemctl", "is-active", *quiet, name) for name in names for quiet in (("--quiet",), ()))
    result = next((each for each in results if each.status != "unknown"), None)
    if result and result.exit_code in _IS_RUNNING_BY_EXIT_CODE and "ignoring" not in result.stderr:  # as in a chroot
        return Service(_IS_RUNNING_BY_EXIT_CODE[result.exit_code])
    result = result or shown
    return Service() if result.status in ("absent", "unknown") else Service(problem=f"systemctl {result.problem()}")


def _is_linked(host: Host, unit: str) -> bool:
    """While a unit runs, systemd keeps a link whose text is the id of that run."""
    return host.link_name(f"{_ACTIVE_UNITS}/invocation:{unit}") is not None
