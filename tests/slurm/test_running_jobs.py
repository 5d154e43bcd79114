"""The slurm role beside a job that holds a node."""

import shlex

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm.mark import MARK
from support.node import install_tool
from support.playbooks import Fleet
from support.slurm_lab import NEW, OLD, OLDEST, wait_for
from support.slurm_role import ROLE

OUR_LINES = "GresTypes=gpu\nInclude rackwise-nodes.conf"


def start_cluster(lab, folder, options_of):
    """Slurm runs on our lines for g1 and g2. g3 is discovered, and is yet to be added."""
    fleet = Fleet(folder)
    install_tool(fleet.folder, "python3", f'exec {shlex.join(lab.prefix)} python3 "$@"')
    for name in ("g1", "g2", "g3"):
        fleet.add(name, "h100", rackwise_fabric=["leaf"], rackwise_slurm_node_options=options_of(name))
    fleet.run("discover")
    fleet.hosts["controller"] = {"ansible_python_interpreter": str(fleet.folder / "python3")}
    fleet.variables |= {"rackwise_slurm_nodes": True, "rackwise_slurm_reconfigure": True}
    fleet.variables |= {"rackwise_slurm_hosts": "g*", "rackwise_slurm_check": "required"}
    # Slurm's commands wait a minute for an included file that is missing.
    (lab.folder / "rackwise-nodes.conf").write_text(f"{MARK}1.\n")
    fleet.run(ROLE, rackwise_slurm_hosts="g1,g2")
    lab.start()
    return fleet


@pytest.fixture
def cloud(lab, suite, tmp_path_factory):
    """A job holds such nodes for as long as they are taken to be booting."""
    lab.configure([], "tree")
    conf = lab.folder / "slurm.conf"
    # 22.05 shows cloud nodes only if told to.
    shown = "PrivateData=cloud\n" if suite == OLDEST else ""
    conf.write_text(conf.read_text().replace("PartitionName", f"{shown}{OUR_LINES}\nPartitionName"))
    return start_cluster(lab, tmp_path_factory.mktemp("fleet"), lambda __: {"NodeAddr": "127.0.0.1", "State": "CLOUD"})


def nodes(lab):
    return lab.run("sinfo", "--noheader", "--Node", "--format=%N").stdout.split()


def jobs(lab):
    return lab.run("squeue", "--noheader", "--states=all", "--format=%T:%N").stdout.split()


@pytest.mark.parametrize("suite", [NEW])
def test_a_job_on_a_real_slurmd_survives_the_loss_of_its_host_from_the_inventory(lab, tmp_path_factory):
    lab.configure_real(OUR_LINES)
    cluster = start_cluster(
        lab, tmp_path_factory.mktemp("fleet"), lambda name: {**lab.address(name), "RealMemory": 100}
    )
    lab.add_devices(*(f"/dev/nvidia{minor}" for minor in range(8)))
    lab.start_node("g1", "package:2 core:8 pu:2")
    job = lab.start_job("--nodelist=g1", "--gres=gpu:2")
    del cluster.hosts["g1"]
    assert "while they have jobs; drain them, and run again: g1" in cluster.run(ROLE).text
    assert nodes(lab) == ["g1", "g2", "g3"]
    assert "Nodes=g[1-3]" in lab.show_topology()
    assert lab.finish_job(job) == "COMPLETED"

    cluster.run(ROLE, rackwise_slurm_allow_removal=True)
    assert nodes(lab) == ["g2", "g3"]


@pytest.mark.parametrize("suite", [OLD])
def test_a_job_that_starts_after_the_plan_stops_the_change(lab, cloud):
    (lab.folder / "fake/bin").mkdir(parents=True)
    submit = 'sbatch -w g1 --wrap true; until [ "$(/usr/bin/squeue -h -o %N)" = g1 ]; do sleep 0.1; done'
    just_before = f"case $* in *--nodelist*) {{ {submit}; }} >/dev/null ;; esac"
    install_tool(lab.folder / "fake/bin", "squeue", f'{just_before}\nexec /usr/bin/squeue "$@"')
    del cloud.hosts["g1"]
    late = {"rackwise_slurm_prefix": "/lab/fake", "rackwise_slurm_allow_removal": True}
    assert "that would end jobs on g1" in cloud.run(ROLE, succeeds=False, **late).text
    assert "NodeName=g[1-2] " in (lab.folder / "rackwise-nodes.conf").read_text()
    assert jobs(lab) == ["CONFIGURING:g1"]


@pytest.mark.parametrize("suite", [OLDEST])
def test_before_23_11_other_nodes_wait_for_a_restart(lab, cloud):
    assert lab.allocate(1, "--nodelist=g1", "--gres=gpu:2") == ["g1"]
    del cloud.hosts["g1"]
    for changed in (1, 0):
        run = cloud.run(ROLE)
        assert "the set of nodes changes (g3)" in run.text
        assert run.changed == {"controller": changed}
    assert nodes(lab) == ["g1", "g2"]

    lab.run("scontrol", "shutdown", "slurmctld")
    wait_for(lambda: not (lab.folder / "pid").exists(), "slurmctld to end")
    assert "Slurm does not answer and they may have jobs" in cloud.run(ROLE).text
    lab.run("slurmctld")
    wait_for(lambda: " is UP" in lab.run("scontrol", "ping", check=False).stdout, "slurmctld to start")
    assert nodes(lab) == ["g1", "g2", "g3"]

    cloud.hosts["g2"]["rackwise_slurm_features"] = ["late"]
    cloud.run(ROLE, rackwise_slurm_reconfigure=False)
    assert [cloud.run(ROLE).changed for __ in range(2)] == [{"controller": 1}, {"controller": 0}]
    assert "late" in lab.show_node("g2")["AvailableFeatures"]
    assert jobs(lab) == ["CONFIGURING:g1"]
