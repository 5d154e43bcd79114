"""The version of Oracle's cloud agent, from the local package databases. ``snap info`` would ask the store."""

from __future__ import annotations

import re

from ...machine.host import Host
from ...model.facts.cpu import Machine
from ...model.readings.node import CloudAgent

_PACKAGE = "oracle-cloud-agent"
_FOLDERS = (f"snap/{_PACKAGE}/current", f"var/lib/snapd/snap/{_PACKAGE}/current", f"usr/libexec/{_PACKAGE}")
_VERSION = r"([0-9]{1,9}(?:\.[0-9]{1,9})+)"
# Each pattern wants what follows the version too, so that one that was cut short does not match.
_QUERIES = {
    ("snap", "list", _PACKAGE): re.compile(rf"(?m)^{_PACKAGE}[ \t]+{_VERSION}(?:[-+~]\S*)?[ \t]+\S"),
    ("rpm", "-q", _PACKAGE): re.compile(rf"(?m)^{_PACKAGE}-{_VERSION}-\S"),
}
_NOT_INSTALLED = re.compile(r"no matching snaps installed|No snaps are installed|is not installed")


def probe_agent(host: Host, machine: Machine, declared: str | None) -> CloudAgent:
    if not (declared or machine.is_oracle_cloud or any(map(host.exists, _FOLDERS))):
        return CloudAgent()
    problem = None
    is_denied = False
    for argv, pattern in _QUERIES.items():
        result = host.run(*argv)
        versions = pattern.findall(result.stdout) if result.status == "ok" else []
        if versions:
            return CloudAgent(applies=True, versions=tuple(versions))
        if _NOT_INSTALLED.search(result.stdout + result.stderr):
            is_denied = True
        elif result.status != "absent":
            problem = problem or f"{argv[0]} {result.problem()}"
        if result.status == "unresponsive":  # another that hung would cost a second timeout
            break
    return CloudAgent(applies=True, problem=problem or (None if is_denied else "neither snap nor rpm is installed"))
