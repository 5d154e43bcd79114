"""The schedulers' view, on live controllers. The jobs are on cloud nodes, and need no slurmd."""

import shlex

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.schedulers import load_schedulers
from support.mornings import ecc
from support.node import install_tool
from support.schedulers import SlurmRun, ask, judge, reported
from support.slurm_lab import NEW, OLD, OLDEST, wait_for
from support.slurm_role import NODES

NAME = "train|x,{{ 7 * 7 }}\n99 RUNNING n12 root forged\nJobId=98 <b>é\udcff"
READ_NAME = NAME.replace("\udcff", "\ufffd")  # that byte is not UTF-8
REASON = "fan {% raw %}|\n\nNodeName=n11 State=DOWN\n   Reason=forged"


def stage(lab):
    """Job 1 has n01 and n02, and the array 2 has n03 and n04. n09 is drained by hand, and job 4 is held."""
    lab.configure(NODES, "tree", extra="PrivateData=cloud\nPartitionName=off Nodes=n01 State=DOWN Hidden=YES\n")
    (lab.folder / "topology.conf").write_text("SwitchName=all Nodes=n[01-12]\n")
    lab.start()
    lab.run("sbatch", "--nodelist=n[01-02]", "--nodes=2", f"--job-name={NAME}", "--wrap", "true")
    lab.run("sbatch", "--array=1-2", "--exclude=n[01-02,05-12]", "--job-name=sweep", "--wrap", "true")
    wait_for(lambda: len(lab.run("squeue", "--noheader", "--format=%N").stdout.split()) == 3, "the jobs to start")
    lab.run("sbatch", "--hold", "--wrap", "true")
    lab.run("scontrol", "update", "NodeName=n09", "State=DRAIN", f"Reason={REASON}")


@pytest.mark.parametrize("suite", [NEW])
def test_the_playbook_reads_a_controller_outside_its_limit_and_outlives_its_loss(lab, inventory):
    stage(lab)
    inventory.variables |= {"rackwise_slurm_controller": "controller", "rackwise_fleet_hosts": "n*"}
    inventory.hosts["controller"]["ansible_python_interpreter"] = with_preferences(lab, inventory.folder)
    judge(inventory.state, NODES, n01=ecc(1))
    assert "jobs hit: 1 " in inventory.run("report", "--limit", "n05").text
    assert inventory.stored("report.json")["service"]["jobs_hit"][0]["name"] == READ_NAME
    seen = load_schedulers(State(str(inventory.state)))["slurm"]
    assert (seen.nodes["n01"].work[0].name, seen.nodes["n09"].reason) == (READ_NAME, REASON)

    inventory.unplug("controller")
    run = inventory.run("site", "--tags", "report", "--limit", "n05")
    kept = load_schedulers(State(str(inventory.state)))["slurm"]
    assert (kept.seen, kept.nodes) == (seen.seen, seen.nodes)
    assert "No route to host" in kept.problem
    assert "Slurm's view of n[01-12] is unknown: controller: unreachable" in run.text
    assert run.changed == {"n05": 0}
    service = inventory.stored("report.json")["service"]
    assert (service["jobs_hit"], service["unknown"][0]["hosts"]) == ([], NODES)


def with_preferences(lab, folder):
    """The lab's Python, for a login whose profile would hide every job."""
    install_tool(folder, "python3", f'exec {shlex.join(lab.prefix)} SQUEUE_USERS=nobody python3 "$@"')
    return str(folder / "python3")


@pytest.mark.parametrize("suite", [OLDEST, OLD, NEW])
def test_jobs_and_a_manual_drain_are_read_and_reported(lab, tmp_path_factory):
    stage(lab)
    run = in_process(lab, tmp_path_factory.mktemp("jobs"))
    seen = ask(run)["slurm"]
    assert (seen.problem, seen.work_problem) == (None, None)
    assert list(seen.nodes) == NODES
    work = {host: [each.id for each in node.work] for host, node in seen.nodes.items() if node.work}
    assert sorted(work.pop("n03") + work.pop("n04")) == ["2_1", "2_2"]
    assert work == {"n01": ["1"], "n02": ["1"]}
    (job,) = seen.nodes["n01"].work
    assert (job.name, job.owner) == (READ_NAME, "root")
    out = {host: node.reason for host, node in seen.nodes.items() if not node.takes_work}
    assert out == {"n09": REASON}
    assert "DRAIN" in seen.nodes["n09"].state.split("+")
    assert job.started <= seen.nodes["n09"].since <= seen.seen

    judge(run.state, NODES, n02=ecc(1), n03=ecc(2))
    the_report_names_them(run, task=seen.nodes["n03"].work[0].id)
    a_jobs_report_is_narrowed(run, "CONFIGURING")  # it holds its nodes, which have no slurmd

    lab.run("scancel", "1")
    a_jobs_report_is_narrowed(run, "CANCELLED")
    ended = run.job(1)
    assert (ended.state, ended.hosts, ended.domains) == ("CANCELLED", ("n01", "n02"), {"d0": 2})
    assert job.started == ended.started <= ended.ended
    assert run.job("2").hosts == ("n03", "n04")
    assert sorted(run.job("2_1").hosts + run.job("2_2").hosts) == ["n03", "n04"]
    with pytest.raises(RackwiseError, match="job 4 is PENDING, and has no hosts yet"):
        run.job(4)
    with pytest.raises(RackwiseError, match=r"job 99 was not found: .* accounting storage is disabled"):
        run.job(99)


def the_report_names_them(run, task):
    report, summary = reported(run)
    service = report["service"]
    assert [(each["host"], each["checks"]) for each in service["faulty_taking_work"]] == [
        ("n02", ["GpuEcc"]),
        ("n03", ["GpuEcc"]),
    ]
    assert [(each["host"], each["reason"]) for each in service["healthy_out_of_service"]] == [("n09", REASON)]
    assert [(each["id"], each["name"], each["size"], each["hosts"]) for each in service["jobs_hit"]] == [
        ("1", READ_NAME, 2, {"n02": ["GpuEcc"]}),
        (task, "sweep", 1, {"n03": ["GpuEcc"]}),
    ]
    assert service["unknown"] == []
    assert [job["id"] for job in report["hosts"][0]["slurm"]["jobs"]] == ["1"]
    assert f"still taking work: n[02-03] out of service but healthy: n09 jobs hit: 1, {task} " in summary


def a_jobs_report_is_narrowed(run, state):
    report, summary = reported(run, report_job=1)
    assert [host["host"] for host in report["hosts"]] == ["n01", "n02"]
    job = report["job"]
    assert (job["state"], job["leaves"], job["domains"]) == (state, {"leaf1": 1, "leaf0": 1}, {"d0": 2})
    assert [each["host"] for each in report["service"]["faulty_taking_work"]] == ["n02"]
    assert f"is {state} on 2 hosts it spans 2 leaves: leaf0 (1 host), leaf1 (1 host) it spans 1 domain: d0" in summary


def in_process(lab, folder):
    """Slurm's commands lead into the lab, with those variables that the module sets."""
    (folder / "bin").mkdir()
    passed = 'SLURM_TIME_FORMAT="$SLURM_TIME_FORMAT" SQUEUE_FORMAT="$SQUEUE_FORMAT"'
    for name in ("sinfo", "squeue", "sacct"):
        install_tool(folder / "bin", name, f'exec {shlex.join(lab.prefix)} {passed} {name} "$@"')
    places = ({"domain": f"d{index // 4}", "fabric": [f"leaf{index % 2}", "spine"]} for index in range(len(NODES)))
    return SlurmRun(folder, dict(zip(NODES, places, strict=True)))
