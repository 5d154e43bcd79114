"""What one more settled host costs ``site``, with real systemd and SSH, against a ``ping`` task."""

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
from typing import Any, NamedTuple

from support.playbooks import Fleet

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.models import MODELS

from .cpu_time import cpu_seconds
from .figure import CannotMeasureError, Figure
from .plays import NODE_ROLES, PING

FEW, MORE = 2, 14
_SCRIPTS = Path(__file__).parents[1] / "extensions/molecule/shared"


class Cost(NamedTuple):
    controller: float
    total: float


def measure() -> Iterator[Figure]:
    if os.geteuid() != 0 or not Path(os.environ.get("RACKWISE_LAB", ""), "systemd-trixie/.ready").exists():
        raise CannotMeasureError("its hosts need root, and RACKWISE_LAB as .ci/systemd-root fills it")
    with _settled_fleet(FEW) as few, _settled_fleet(MORE) as more:
        rounds = [[_one_more(few, more, playbook) for playbook in ("site", PING)] for _round in range(5)]
        module_runs = len(re.findall(r"(?m)^Using module file ", few.run("site", "-vvv").output)) / FEW
    site, ping = (Cost(*map(statistics.median, zip(*column, strict=True))) for column in zip(*rounds, strict=True))
    yield Figure("a settled host", module_runs, "module runs", "a ping task", 1, 1)
    yield Figure("one more such host", site.total, "s", "a ping task", ping.total, 3.5)
    yield Figure("the controller's share", site.controller, "s", "of a ping task", ping.controller, 3)


@contextlib.contextmanager
def _settled_fleet(hosts: int) -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as running:
        fleet = Fleet(Path(folder))
        fleet.variables = {"rackwise_state_dir": str(fleet.state), "rackwise_domain": "one", **NODE_ROLES}
        # What the services do between runs is not the run's cost.
        fleet.variables |= {"rackwise_labeler_interval": 3600, "rackwise_health_interval": 3600}
        for index in range(hosts):
            home = Path(folder, f"rackwise-{os.getpid()}-{hosts}-{index}")
            fleet.hosts[f"n{index}"] = running.enter_context(_booted(home))
        fleet.run([{**PING[0], "tasks": [{"ansible.builtin.wait_for_connection": {"timeout": 180}}]}])
        fleet.run("site")
        if any((second := fleet.run("site")).changed.values()):
            sys.exit(f"a second run of site changed something:\n{second.output}")
        yield fleet


@contextlib.contextmanager
def _booted(folder: Path) -> Iterator[dict[str, str]]:
    """Gives the host's variables."""
    subprocess.run([_SCRIPTS / "host", "up", folder], check=True)
    try:
        MODELS["oci_h100"](machine := Machine(folder.name))
        machine.write(folder / "machine")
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


def _one_more(few: Any, more: Any, playbook: object) -> Cost:
    costs = zip(_cost(few, playbook), _cost(more, playbook), strict=True)
    return Cost(*((larger - smaller) / (MORE - FEW) for smaller, larger in costs))


def _cost(fleet: Any, playbook: object) -> Cost:
    before = _hosts_seconds(fleet)
    controller = cpu_seconds(lambda: fleet.run(playbook))
    return Cost(controller, controller + _hosts_seconds(fleet) - before)


def _hosts_seconds(fleet: Any) -> float:
    mounts = (row.split() for row in Path("/proc/mounts").read_text().splitlines())
    cgroups = next(Path(mount[1]) for mount in mounts if mount[2] == "cgroup2")
    stats = ((cgroups / host["ansible_host"] / "cpu.stat").read_text() for host in fleet.hosts.values())
    return sum(int(text.split()[1]) for text in stats) / 1e6
