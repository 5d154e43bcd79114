"""``site`` on unchanged hosts with real systemd and SSH, against one ``ping`` task."""

from __future__ import annotations

import contextlib
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.node import model
from support.playbooks import Fleet

from .cpu_time import cpu_seconds
from .figure import CannotMeasureError, Figure

HOSTS = 4
ROLES = ("labeler", "features", "health_checks")
_SCRIPTS = Path(__file__).parents[1] / "extensions/molecule/shared"


def measure() -> Iterator[Figure]:
    if os.geteuid() != 0 or not Path(os.environ.get("RACKWISE_LAB", ""), "systemd-trixie/.ready").exists():
        raise CannotMeasureError("its hosts need root, and RACKWISE_LAB as .ci/systemd-root fills it")
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as running:
        fleet = Fleet(Path(folder))
        fleet.variables = {"rackwise_state_dir": str(fleet.state), "rackwise_domain": "one"}
        fleet.variables |= {f"rackwise_{role}_enabled": True for role in ROLES}
        for index in range(HOSTS):
            fleet.hosts[f"n{index}"] = running.enter_context(_booted(Path(folder, f"rackwise-{os.getpid()}-{index}")))
        fleet.run(_play(tasks=[{"ansible.builtin.wait_for_connection": {"timeout": 90}}]))
        fleet.run("site")
        if any((second := fleet.run("site")).changed.values()):
            sys.exit(f"a second run of site changed something:\n{second.output}")
        plays = (_play(tasks=[]), _play(tasks=[{"ansible.builtin.ping": {}}]), "site")
        rounds = [[_cost(fleet, play) for play in plays] for _round in range(3)]
        module_runs = {role: _module_runs(fleet, role) for role in ROLES}
    empty, ping, site = (statistics.median(column) for column in zip(*rounds, strict=True))
    yield Figure("site, for each host", (site - empty) / HOSTS, "s", "a ping task", (ping - empty) / HOSTS, 12)
    yield from (Figure(f"the {role} role", runs, "module runs", "one", 1, 2) for role, runs in module_runs.items())


def _play(**contents: object) -> list[dict[str, object]]:
    return [{"hosts": "all", "gather_facts": False, **contents}]


@contextlib.contextmanager
def _booted(folder: Path) -> Iterator[dict[str, str]]:
    """Gives the host's variables."""
    subprocess.run([_SCRIPTS / "host", "up", folder], check=True)
    try:
        model("oci_h100").write(folder / "machine")
        yield {
            "rackwise_root": "/machine",
            "ansible_host": folder.name,
            "ansible_user": "root",
            "ansible_python_interpreter": "/usr/bin/python3",
            "ansible_ssh_executable": str(_SCRIPTS / "ssh"),
            "ansible_ssh_private_key_file": str(folder / "key"),
        }
    finally:
        subprocess.run([_SCRIPTS / "host", "down", folder], check=True)


def _cost(fleet: Any, play: object) -> float:
    """The CPU time of the controller and of the hosts."""
    before = _hosts_seconds(fleet)
    return cpu_seconds(lambda: fleet.run(play)) + _hosts_seconds(fleet) - before


def _hosts_seconds(fleet: Any) -> float:
    mounts = (row.split() for row in Path("/proc/mounts").read_text().splitlines())
    cgroups = next(Path(mount[1]) for mount in mounts if mount[2] == "cgroup2")
    stats = ((cgroups / host["ansible_host"] / "cpu.stat").read_text() for host in fleet.hosts.values())
    return sum(int(text.split()[1]) for text in stats) / 1e6


def _module_runs(fleet: Any, role: str) -> int:
    output = fleet.run(_play(roles=[f"rackwise.fleet.{role}"]), "--limit", "n0", "-vvv").output
    return len(re.findall(r"(?m)^Using module file ", output))
