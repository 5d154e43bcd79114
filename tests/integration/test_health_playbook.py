"""The ``health`` playbook and ``health_info``, under real ansible-playbook."""

import json
import shutil

import pytest
from support.logs import logging, xid
from support.node import NVIDIA_XML, model
from support.playbooks import Fleet
from support.stand_ins import LiveNode

from examples.simulated_fleet.nvidia import add_ecc_error


def rebuild(fleet, name, machine):
    shutil.rmtree(fleet.root(name))
    machine.write(fleet.root(name))


@pytest.fixture
def fleet(tmp_path):
    fleet = Fleet(tmp_path)
    fleet.add("n1", "h100", rackwise_fabric=["leaf7"])
    fleet.add("n2", "h100")
    fleet.add("n3")
    rebuild(fleet, "n1", sick_machine())
    return fleet


def sick_machine():
    machine = model("h100")
    add_ecc_error(machine)
    machine.put("sys/class/dmi/id", chassis_asset_tag="OracleCloud.com", product_serial="SERIAL-1")
    machine.put("var/lib/cloud/data", **{"instance-id": "ocid1.instance.synthetic"})
    return machine


def test_sick_nodes_are_listed_and_a_rerun_changes_nothing(fleet):
    fleet.unplug("n3")
    fleet.run("site")
    run = fleet.run("health")
    assert "3 hosts: 1 with a fault, 1 without an answer" in run.text
    assert "n1 oci://ocid1.instance.synthetic SERIAL-1 GpuEcc" in run.text
    assert set(run.changed.values()) == {0}
    fault = fleet.stored("hosts/n1/health.json")["checks"]["GpuEcc"]
    assert fault["labels"]["fabric.topograph.run/tier-0"] == "leaf7"
    assert "since" in fleet.stored("hosts/n3/silent.json")


def test_a_fault_can_fail_the_run_and_outlasts_a_failed_probe_and_a_dead_host(fleet):
    fleet.variables["rackwise_health_fail_on"] = "enforced"
    assert "holds for 1 host: n1" in fleet.run("health", succeeds=False).text
    machine = sick_machine()
    machine.answer(NVIDIA_XML, "<nvidia_smi_log>")
    rebuild(fleet, "n1", machine)
    assert "no good reading since" in fleet.run("health", "--limit", "n1", succeeds=False).text
    fleet.unplug("n1")
    assert "min ago)" in fleet.run("health", "--limit", "n1", succeeds=False).text


def test_a_logged_fault_outlasts_the_kernels_ring(fleet):
    for line in (xid(48), "eth0: renamed"):
        rebuild(fleet, "n2", logging(line))
        assert "Xid 48" in fleet.run("health", "--limit", "n2").text


def test_a_preview_counts_new_faults_and_check_mode_stores_nothing(fleet):
    run = fleet.run("health", "--check", rackwise_expect_preview={"gpu": {"count": 8}})
    assert "1 with a fault" in run.text
    assert "1 of 3 hosts would have a new fault would fail: " in run.text
    assert "GpuCount on 1 host: n3" in run.text
    assert not fleet.state.exists()


def test_a_bad_expectation_is_refused_by_name(fleet):
    fleet.hosts["n2"]["rackwise_expect"] = {"gpu": {"cont": 8}}
    assert "n2: rackwise_expect.gpu: unknown key 'cont'" in fleet.run("health", succeeds=False).text


def test_the_module_shares_the_installed_pass_and_another_question_leaves_it_alone(fleet, tmp_path):
    node = LiveNode(tmp_path, sick_machine(), expect={"gpu": {"count": 8}})
    installed = json.loads(node.check("--json").stdout)
    cache = (node.state / "verdicts.json").read_bytes()
    places = {"root": str(node.root), "config": str(node.config), "state_dir": str(node.state)}
    tasks = [
        {"rackwise.fleet.health_info": {**places, "timeout": 20}, "register": "same"},
        {"rackwise.fleet.health_info": {**places, "expect": {"gpu": {"count": 9}}}, "register": "other"},
        {"assert": {"that": [f"same.time == {installed['time']}", "other.checks.GpuCount.status == 'fault'"]}},
    ]
    fleet.run([{"hosts": "n1", "gather_facts": False, "tasks": tasks}])
    assert (node.state / "verdicts.json").read_bytes() == cache
