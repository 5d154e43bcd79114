import itertools
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest
from support.playbooks import BIN, Fleet, ansible_environment

PROJECT = Path(__file__).parents[2] / "examples/awx"


class Job(NamedTuple):
    id: int
    text: str
    events: list

    @property
    def artifacts(self):
        return self.events[-1]["event_data"]["artifact_data"]


class Awx:
    """Starts jobs as AWX does: under ansible-runner, each with a folder and a home that are then thrown away."""

    def __init__(self, fleet):
        self.fleet = fleet
        self.project = PROJECT
        self._ids = itertools.count(1)

    def job(self, playbook, hosts=None, limit=None, succeeds=True, **extra):
        job_id = next(self._ids)
        private = self.fleet.folder / f"job{job_id}"
        shutil.copytree(self.project, private / "project")
        members = {name: self.fleet.hosts[name] for name in hosts or self.fleet.hosts}
        given = {"awx_job_id": job_id, "awx_job_template_name": playbook, "awx_workflow_job_name": "Survey", **extra}
        for name, data in (
            ("inventory/hosts.json", {"all": {"vars": self.fleet.variables, "hosts": members}}),
            ("env/extravars", given),
        ):
            (private / name).parent.mkdir()
            (private / name).write_text(json.dumps(data))
        process = subprocess.run(
            [sys.executable, "-m", "ansible_runner", "run", private, "-p", playbook, "--ident", "job"]
            + (["--limit", limit] if limit else []),
            env={**ansible_environment(private), "HOME": str(private), "PATH": f"{BIN}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert (process.returncode == 0) == succeeds, process.stdout[-3000:]
        events = [json.loads(path.read_text()) for path in private.glob("artifacts/job/job_events/*.json")]
        shutil.rmtree(private)
        events.sort(key=lambda event: event["counter"])
        return Job(job_id, " ".join(process.stdout.split()), events)

    def slices(self, playbook, count=2, **options):
        """AWX deals out the hosts in order of name, and names the slices' workflow job after their template."""
        names = sorted(self.fleet.hosts)
        options["awx_workflow_job_name"] = playbook
        return self.together(playbook, [{"hosts": names[offset::count], **options} for offset in range(count)])

    def together(self, playbook, jobs):
        with ThreadPoolExecutor(len(jobs)) as pool:
            return list(pool.map(lambda options: self.job(playbook, **options), jobs))


@pytest.fixture
def fleet(tmp_path):
    """Two racks. The state host is in no inventory, and has only the variables of the group all."""
    fleet = Fleet(tmp_path)
    fleet.variables |= {"rackwise_slurm_block_sizes": [2, 8], "rackwise_state_host": "keeper"}
    for rack, tray in itertools.product((1, 3), (1, 2)):
        fleet.add(f"r{rack}n{tray}", "gb200", rackwise_rack=f"rack{rack}")
    return fleet


@pytest.fixture
def awx(fleet):
    return Awx(fleet)
