"""Runs the step that asks the schedulers, without Ansible."""

import json
import tempfile

from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm.queue import ask_slurm
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import plain_report
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.times import now, stamp
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.health import store_health
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.schedulers import load_schedulers
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.report import write_report
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.schedulers import (
    read_clusters,
    read_slurm,
    reported_job,
)

from .engine import PretendRun
from .reports import PASS, report


def ask(run):
    """The stored views, after the steps, which must neither fail nor change anything."""
    result = run.once(lambda task: read_clusters(task) or read_slurm(task))
    assert (result.get("failed"), result["changed"]) == (None, False), result
    return load_schedulers(State(str(run.state)))


def judge(state, hosts, **faults):
    """Stores fresh verdicts. ``faults`` has GpuEcc's for those hosts that do not pass."""
    for host in hosts:
        store_health(State(str(state)), host, plain_report(report(GpuEcc=faults.get(host, PASS))), {}, stamp(now()))


def reported(run, **given):
    """``report.json`` and the summary, from a new run of the report's two steps."""
    run.given, run.private = run.given | given, tempfile.mkdtemp(dir=run.folder)
    for step in (read_slurm, write_report):
        result = run.once(step)
        assert "failed" not in result, result
    return json.loads((run.state / "report.json").read_text()), " ".join(" ".join(result["summary"]).split())


class SlurmRun(PretendRun):
    """Slurm's commands are those in ``folder/bin``."""

    def __init__(self, folder, hosts, **options):
        super().__init__(folder, hosts, given={"slurm_controller": "head", "slurm_prefix": str(folder)}, **options)
        self.delegate, self.timeout = "head", 30

    def _answer(self, module, arguments):
        assert module == "slurm_queue_info"
        return {"answer": json.dumps(ask_slurm(timeout=self.timeout, **arguments))}

    def job(self, job):
        """What a new run finds for ``rackwise_report_job``."""
        self.given["report_job"], self.private = job, tempfile.mkdtemp(dir=self.folder)
        ask(self)
        names = {own.get("slurm_name", host): host for host, own in self.hosts.items()}
        places = {host: Placement(tuple(own.get("fabric", ())), own.get("domain")) for host, own in self.hosts.items()}
        return reported_job(self.task(), names, places)
