"""The report's step joins the schedulers, the past and the capacity. Its inputs are those of the demo, in small."""

import json

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.times import now
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.scheduling import (
    HostSighting,
    NodeStanding,
    Workload,
    view_of,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.schedulers import store_view
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.report import write_report
from support.mornings import Morning, down, ecc
from support.schedulers import SlurmRun, ask

from examples.simulated_fleet.past import write_past
from examples.simulated_fleet.slurm import write_slurm

ECC = {"check": "GpuEcc", "message": "ECC", "action": "reset", "device": {"kind": "gpu", "address": "0000:01:00.0"}}
PAST = {
    "n1": [{**ECC, "hours_ago": 90, "hours": 1}, {**ECC, "hours_ago": 60, "hours": 1}, {**ECC, "hours_ago": 30}],
    "n3": [{**ECC, "hours_ago": 40, "hours": 1}],
}
SLURM = {
    "jobs": [{"id": 7, "name": "train", "user": "user1", "hosts": "s[1,3]", "hours_ago": 2}],
    "drained": {"s4": {"reason": "new fan", "hours_ago": 50}},
}


class BusyMorning(Morning):
    """n1 has its third fault and n2 a new one. Job 7 runs on n1 and n3, and n4 is drained. n5 is in Kubernetes too."""

    def __init__(self, folder):
        write_past({"reported_hours_ago": 12, "faults": PAST}, folder / "state")
        super().__init__(folder, 5)
        for host in self.hosts:
            self.discover(host)
        self.check("n1", GpuEcc=ecc(1))
        self.check("n2", RdmaLink=down(0))
        # A second user, so that whoever runs this sees another's job.
        jobs = [*SLURM["jobs"], {"id": 8, "name": "test", "user": "user2", "hosts": "s5", "hours_ago": 1}]
        write_slurm({**SLURM, "jobs": jobs}, [f"s{number}" for number in range(1, 6)], folder)
        node = NodeStanding("k5", "Ready", True, None, (Workload("ml/serve", "serve", "ml", "Running"),))
        store_view(self.state, "kubernetes", view_of({"n5": node}, {"n5": HostSighting(now())}))
        self.given = {}

    def run(self):
        run = SlurmRun(self.folder, self.hosts)
        run.given |= self.given
        ask(run)
        return run


@pytest.fixture
def morning(tmp_path):
    return BusyMorning(tmp_path)


def test_the_json_has_the_keys_that_other_programs_read(morning):
    report = morning.report()
    news = {name: [(each["host"], each["check"]) for each in report["news"][name]] for name in ("new", "ongoing")}
    assert news == {"new": [("n2", "RdmaLink")], "ongoing": [("n1", "GpuEcc")]}
    assert report["news"]["resolved"] == []
    assert [(each["name"], each["new"]) for each in report["incidents"]] == [("n1", False), ("n2", True)]
    assert [(each["host"], each["check"], each["count"]) for each in report["repeats"]] == [("n1", "GpuEcc", 3)]
    assert [report["capacity"][key] for key in ("healthy", "schedulable", "whole_domains")] == [24, 16, 0]

    hosts = {each["host"]: each for each in report["hosts"]}
    assert [len(each["timeline"]) for each in hosts.values()] == [3, 1, 1, 0, 0]
    assert [(job["id"], job["name"], job["owner"]) for job in hosts["n3"]["slurm"]["jobs"]] == [("7", "train", "user1")]
    drained = hosts["n4"]["slurm"]
    assert [drained[key] for key in ("name", "state", "takes_work", "reason")] == ["s4", "IDLE+DRAIN", False, "new fan"]
    assert [pod["id"] for pod in hosts["n5"]["kubernetes"]["pods"]] == ["ml/serve"]
    assert hosts["n4"]["kubernetes"] is None


def test_the_summary_tells_the_same(morning):
    morning.report()
    for words in (
        "Service faulty and still taking work: n[1-2] (in Slurm: s[1-2])",
        "out of service but healthy: n4 (in Slurm: s4) jobs hit: 7 ",
        "News 1 new, 1 ongoing, 0 resolved new: RdmaLink on ",
        "Repeats GpuEcc on n1: 3 faults since ",
        "accelerators healthy, 16 schedulable; 0 of 1 domain whole",
    ):
        assert words in morning.summary


def test_a_host_that_answers_again_is_resolved(morning):
    morning.silence("n3")
    assert "n3" in [each["host"] for each in morning.report()["news"]["new"]]
    morning.state.write_text("hosts/n3/silent.json", None)
    assert [(each["host"], each["check"]) for each in morning.report()["news"]["resolved"]] == [("n3", "Unreachable")]
    assert "resolved: Unreachable on " in morning.summary


def test_a_scheduler_that_is_down_costs_only_its_own_part(morning):
    morning.report()
    (morning.folder / "bin/sinfo").write_text("#!/bin/sh\necho 'Unable to contact slurm controller' >&2; exit 1\n")
    report = morning.report()
    standing = report["hosts"][0]["slurm"]
    assert (standing["state"], standing["jobs"], standing["last"]["state"]) == ("unknown", None, "ALLOCATED")
    assert (report["service"]["faulty_taking_work"], report["capacity"]["schedulable"]) == ([], None)
    assert (len(report["incidents"]), report["hosts"][4]["kubernetes"]["state"]) == (2, "Ready")
    for text in (morning.summary, morning.text):
        assert "Unable to contact slurm controller" in text
        assert "schedulable unknown" in text


def test_a_report_on_a_job_has_only_its_hosts(morning):
    morning.given["report_job"] = "7"
    report = morning.report()
    assert [each["host"] for each in report["hosts"]] == report["job"]["hosts"] == ["n1", "n3"]
    assert (report["news"]["new"], report["capacity"]["healthy"]) == ([], 8)
    assert "job 7 (train, of user1) is RUNNING on 2 hosts it spans 1 leaf: leaf-n1 (2 hosts)" in morning.summary
    morning.cable(lambda host, rail: f"{host}-own" if rail else "shared", rails=2)
    assert morning.report()["job"]["leaves"] == {"n1-own": 1, "n3-own": 1, "shared": 2}
    morning.given["report_job"] = "9"
    assert "Slurm knows no job 9" in json.dumps(morning.run().once(write_report))


def test_without_a_scheduler_nothing_is_claimed_of_one(tmp_path):
    morning = Morning(tmp_path)
    morning.discover("n1")
    report = morning.report()
    assert (report["service"], report["hosts"][0]["slurm"], report["hosts"][0]["kubernetes"]) == (None, None, None)
    assert (report["repeats"], report["capacity"]["schedulable"]) == ([], None)
    assert "schedulable" not in morning.summary
    assert "Schedulers" not in morning.text
