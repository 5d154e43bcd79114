"""``node_facts`` against Ansible's own ``setup``, each a task of real ansible-playbook on this machine."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from support.playbooks import Fleet

from .cpu_time import medians
from .figure import Figure

TASKS = 5


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        fleet = Fleet(Path(folder))
        fleet.add("node", "oci_h100")
        tasks: tuple[list[object], ...] = (
            [],
            [{"rackwise.fleet.node_facts": {"root": str(fleet.root("node"))}}],
            [{"ansible.builtin.setup": {}}],
        )
        plays = ([{"hosts": "all", "gather_facts": False, "tasks": each * TASKS}] for each in tasks)
        empty, *runs = medians(*(partial(fleet.run, play) for play in plays), rounds=5)
    ours, theirs = (1000 * (run - empty) / TASKS for run in runs)
    yield Figure("node_facts, 8 GPUs and 18 NICs", ours, "ms", "setup", theirs, 0.8)
