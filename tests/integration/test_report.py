"""The ``report`` playbook, from stored records."""

import csv
import json
import shutil
from datetime import datetime, timedelta, timezone

import pytest
from support.node import model
from support.playbooks import Fleet

from examples.simulated_fleet.nvidia import add_ecc_error

HOSTILE = "=1+1<img src=x>"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    fleet = Fleet(tmp_path_factory.mktemp("fleet"))
    for index in range(6):
        fleet.add(f"n{index}", rackwise_rack=f"r{index // 3}", rackwise_domain="d", rackwise_slurm_name=f"s{index}")
    sick = model("h100")
    add_ecc_error(sick)
    sick.put("sys/class/dmi/id", product_serial=HOSTILE)
    shutil.rmtree(fleet.root("n5"))
    sick.write(fleet.root("n5"))
    fleet.run("discover")
    fleet.run("topology")
    fleet.run("health")
    return fleet


@pytest.fixture
def fleet(recorded, tmp_path):
    """No node can be reached."""
    fleet = Fleet(tmp_path)
    shutil.copytree(recorded.state, fleet.state)
    fleet.hosts = {name: dict(variables) for name, variables in recorded.hosts.items()}
    for name in fleet.hosts:
        fleet.unplug(name)
    return fleet


def edit(fleet, name, **changes):
    path = fleet.state / name
    path.write_text(json.dumps({"format": 1, **(json.loads(path.read_text()) if path.exists() else {}), **changes}))


def ago(**span):
    return (datetime.now(timezone.utc) - timedelta(**span)).isoformat()


def incidents(fleet, name="report"):
    return [(each["check"], each["scope"], each["name"]) for each in fleet.stored(f"{name}.json")["incidents"]]


def test_faults_silence_age_damage_and_orphans_all_show(fleet):
    for host, minutes in (("n0", 5), ("n1", 20), ("n2", 9000)):
        edit(fleet, f"hosts/{host}/silent.json", since=ago(minutes=minutes))
    edit(fleet, "hosts/n3/health.json", seen=ago(days=3))
    (fleet.state / "hosts/n3/facts.json").write_text("{")
    fleet.hosts["new"] = fleet.hosts.pop("n4") | {"rackwise_slurm_name": "new"}
    run = fleet.run("report")
    report = fleet.stored("report.json")
    assert incidents(fleet) == [("Unreachable", "rack", "r0"), ("GpuEcc", "host", "n5"), ("Unreachable", "host", "n2")]
    assert report["incidents"][1]["short_domains"] == {"d": "0 of 6"}
    health = {host["host"]: host["health"] for host in report["hosts"]}
    assert [health[name] for name in ("n0", "n3", "n5", "new")] == ["unreachable", "stale", "fault", "unseen"]
    assert report["orphans"] == ["n4"]
    assert "n3/facts.json is damaged" in run.text
    assert (fleet.state / "hosts/n3/facts.json").read_text() == "{"


def test_text_stays_text_and_a_rerun_changes_nothing(fleet):
    fleet.run("report")
    with (fleet.state / "report-hosts.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.DictReader(file))[5]["serial"] == f"'{HOSTILE}"
    assert "<img" not in (fleet.state / "report.html").read_text()
    assert set(fleet.run("report").changed.values()) == {0}


def test_a_report_can_be_narrowed_to_a_jobs_hostlist(fleet):
    fleet.run("report", rackwise_report_hosts="s[0-1],x9", rackwise_report_name="report-job")
    report = fleet.stored("report-job.json")
    assert ([host["host"] for host in report["hosts"]], report["incidents"]) == (["n0", "n1"], [])
    assert report["notes"] == ["Not in the fleet: x9"]
    assert "none of x9" in fleet.run("report", rackwise_report_hosts="x9", succeeds=False).text


def test_a_record_of_a_newer_format_is_refused(fleet):
    edit(fleet, "hosts/n1/health.json", format=2)
    assert "n1/health.json has format 2" in fleet.run("report", succeeds=False).text
    assert not (fleet.state / "report.html").exists()


def test_the_report_needs_no_source_and_passes_over_what_it_cannot_read(fleet):
    (fleet.state / "hosts/n2/health.json").unlink()
    (fleet.state / "hosts/n2/health.json").mkdir()
    assert "n2/health.json" in fleet.run("report", rackwise_infiniband_files=["/gone.out"]).text
    edit(fleet, "placements.json", placements=fleet.stored("placements.json")["placements"] | {"n1": {"rack": [1]}})
    assert "placements.json.damaged" in fleet.run("report", rackwise_rack="new").text
    assert [host["rack"] for host in fleet.stored("report.json")["hosts"]][:3] == ["r0", "new", "r0"]


def test_a_host_whose_module_fails_is_not_healthy_and_a_part_taken_from_it_has_moved(fleet, recorded):
    fleet.hosts = {name: dict(variables) for name, variables in recorded.hosts.items()}
    fleet.hosts["n5"]["ansible_python_interpreter"] = "/gone/python"
    fleet.hosts["n4"]["rackwise_root"] = str(recorded.root("n5"))
    fleet.run("discover", "--limit", "n4,n5", succeeds=False)
    fleet.run("report")
    assert ("Unreachable", "host", "n5") in incidents(fleet)
    assert "/gone/python" in fleet.stored("report.json")["hosts"][5]["error"]
    moved = [each for each in fleet.stored("report.json")["changes"] if each["part"].startswith("GPU 0")]
    assert [(each["event"], each["host"], each["origin"]) for each in moved] == [("moved", "n4", "n5")] * 8


def test_no_damaged_or_newer_file_is_written_over_unnoticed(fleet, recorded):
    fleet.hosts = recorded.hosts
    edit(fleet, "hosts/n0/facts.json", facts={"rackwise_gpu": "garbage"})
    (fleet.state / "hosts/n0/labels.json").write_text("{")
    edit(fleet, "hosts/n1/labels.json", format=2)
    assert "labels.json has format 2" in fleet.run("discover", "--limit", "n0,n1", succeeds=False).text
    assert sorted(path.name for path in fleet.state.rglob("*.damaged")) == ["facts.json.damaged", "labels.json.damaged"]
