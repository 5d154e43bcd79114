"""The example project, under real ansible-runner."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml
from support.playbooks import BIN

PROJECT = Path(__file__).parents[2] / "examples/awx"
SETUP = yaml.safe_load((PROJECT / "configure.yml").read_text())[0]["vars"]


def test_the_sliced_workflow_gives_the_topology_of_one_plain_run(awx, fleet):
    fleet.unplug("r1n1")
    plain = fleet.folder / "plain"
    fleet.run("site", rackwise_state_host="", rackwise_state_dir=str(plain))

    templates = {template["name"]: template for template in SETUP["templates"]}
    assert not templates.keys() & {workflow["name"] for workflow in SETUP["workflows"]}
    artifacts, jobs = {}, []
    for step in SETUP["workflows"][0]["steps"]:
        playbook = templates[step]["playbook"]
        jobs += awx.slices(playbook, **artifacts) if templates[step]["sliced"] else [awx.job(playbook, **artifacts)]
        for job in jobs:
            artifacts.update(job.artifacts)  # as AWX merges them, and hands them to the next step

    assert "Nodes=r3n[1-2]" in (plain / "topology.conf").read_text()
    assert (fleet.state / "topology.conf").read_text() == (plain / "topology.conf").read_text()
    assert [path.parent.name for path in fleet.state.glob("hosts/*/silent.json")] == ["r1n1"]
    assert len(list(fleet.state.glob("hosts/*/health.json"))) == 3
    assert f"keeper:{fleet.state}/report.html" in jobs[-1].text
    assert (fleet.state / "report.html").exists()
    assert "rackwise-state" not in jobs[-1].text

    for subject, absent in (("discover", "unreachable"), ("health", "silent")):
        parts = [stats for key, stats in artifacts.items() if key.startswith(f"rackwise_stats_{subject}_")]
        assert [part["hosts"] for part in parts] == [2, 2]
        assert [host for part in parts for host in part[absent]["first"]] == ["r1n1"]
    assert artifacts["rackwise_stats_topology"]["without_record"] == {"count": 1, "first": ["r1n1"]}
    assert artifacts["rackwise_stats_report"]["hosts"] == 4


def test_overlapping_limits_erase_nothing_and_no_partial_job_shrinks_the_file(awx, fleet):
    awx.together("discover.yml", [{"limit": "r1n1,r1n2"}, {"limit": "r1n2,r3n1"}])
    assert sorted(path.parent.name for path in fleet.state.glob("hosts/*/facts.json")) == ["r1n1", "r1n2", "r3n1"]

    text = awx.job("render.yml", limit="r1n2").text
    assert "3 from records up to" in text
    assert "1 without a record; run rackwise.fleet.discover on r3n2" in text
    whole = (fleet.state / "topology.conf").read_text()
    assert "Nodes=r1n[1-2]" in whole
    assert "Nodes=r3n1" in whole

    relaunched = awx.job("render.yml", hosts=["r1n1", "r3n1"], succeeds=False, awx_workflow_job_name=None)
    assert "lacks 2 of the 4 hosts" in relaunched.text
    assert (fleet.state / "topology.conf").read_text() == whole

    awx.job("render.yml", hosts=["r1n1", "r1n2"], rackwise_sliced=False)
    assert "r3n1" not in (fleet.state / "topology.conf").read_text()


@pytest.mark.parametrize("playbook", ["site", "topology", "report", "slurm", "health_checks", "kubernetes"])
def test_a_slice_refuses_fleet_wide_work(fleet, playbook):
    if playbook not in ("site", "topology", "report"):
        playbook = [{"hosts": "all", "gather_facts": False, "roles": [f"rackwise.fleet.{playbook}"]}]
    names = {"tower_job_id": 7, "tower_job_template_name": "Render", "tower_workflow_job_name": "Render"}
    assert "this job is a slice" in fleet.run(playbook, succeeds=False, **names).text
    assert not fleet.state.exists()


def test_a_job_needs_a_state_host(awx, fleet, monkeypatch):
    del fleet.variables["rackwise_state_host"]
    assert "set rackwise_state_host" in awx.job("discover.yml", succeeds=False).text
    for name in ("AWX_HOST", "JOB_ID", "INVENTORY_ID"):
        monkeypatch.setenv(name, "1")
    assert "set rackwise_state_host" in fleet.run("topology", succeeds=False).text
    assert not fleet.state.exists()


def test_what_is_returned_does_not_grow_with_the_fleet(awx, fleet):
    def returned():
        results = [event["event_data"].get("res") for event in awx.job("render.yml").events if "event_data" in event]
        return len(json.dumps([result for result in results if result]))

    awx.job("discover.yml", limit="r1n1")
    record = fleet.stored("hosts/r1n1/facts.json")
    sizes = []
    for count in (200, 800):
        fleet.hosts = {f"n{2 * index:04}": {"rackwise_rack": f"rack{index // 2}"} for index in range(count)}
        for host in fleet.hosts:
            (fleet.state / "hosts" / host).mkdir(exist_ok=True)
            (fleet.state / "hosts" / host / "facts.json").write_text(json.dumps({**record, "host": host}))
        sizes.append(returned())
        assert f"{2 * count - 2:04}]" in (fleet.state / "topology.conf").read_text()
    assert sizes[1] < 1.5 * sizes[0] < 30_000


def test_ansible_builder_accepts_the_execution_environment(tmp_path):
    subprocess.run([BIN / "ansible-builder", "create", "--context", tmp_path], cwd=PROJECT, check=True)
    assert (tmp_path / "_build/requirements.yml").read_text() == (PROJECT / "collections/requirements.yml").read_text()
