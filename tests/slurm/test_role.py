"""The slurm role, on live controllers."""

import re

import pytest
from support.node import install_tool
from support.slurm_lab import NEW, OLD, OLDEST
from support.slurm_role import BY_HAND, NODES, ROLE

new_slurm = pytest.mark.parametrize("suite", [NEW])


def loaded(lab, *name):
    return dict(re.findall(r"(?m)^BlockName=(\S+) .*Nodes=(\S+)", lab.show_topology(*name)))


def installed(lab):
    return (lab.folder / "topology.conf").read_text()


def fake_slurm(lab, name, script):
    """Put a script in front of one of Slurm's programs, and give the variable that selects it."""
    (lab.folder / "fake/bin").mkdir(parents=True, exist_ok=True)
    install_tool(lab.folder / "fake/bin", name, f'{script}\nPATH=/usr/sbin:/usr/bin exec {name} "$@"')
    return {"rackwise_slurm_prefix": "/lab/fake"}


def test_adopting_installing_reconfiguring_and_removing(lab, fleet):
    assert "set rackwise_slurm_adopt" in fleet.run(ROLE, succeeds=False).text

    preview = fleet.run(ROLE, "--check", "--diff", rackwise_slurm_adopt=True, rackwise_slurm_reconfigure=True)
    assert "added 4 (n[09-12]); moved 0; removed 0" in preview.text
    assert (installed(lab), fleet.state.exists()) == (BY_HAND, False)

    assert "until it is reconfigured" in fleet.run(ROLE, rackwise_slurm_adopt=True).text
    assert (lab.folder / "topology.conf.before-rackwise").read_text() == BY_HAND
    assert loaded(lab) == {"east": "n[05-08]", "west": "n[01-04]"}

    fleet.variables["rackwise_slurm_reconfigure"] = True
    assert fleet.run(ROLE).changed == {"controller": 1}  # the file is as it was, and the reconfigure was pending
    assert loaded(lab) == {"east": "n[05-08]", "west": "n[01-04]", "block003": "n[09-12]"}
    assert fleet.run(ROLE).changed == {"controller": 0}

    assert "4 of 12 hosts would be removed" in fleet.run(ROLE, succeeds=False, rackwise_slurm_state="absent").text
    fleet.run(ROLE, rackwise_slurm_state="absent", rackwise_slurm_reconfigure=False, rackwise_slurm_allow_removal=True)
    fleet.run(ROLE, rackwise_slurm_state="absent")
    assert (installed(lab), list(loaded(lab))) == (BY_HAND, ["east", "west"])


@new_slurm
def test_a_rollback_is_tried_loaded_and_confirmed(lab, fleet):
    fleet.variables |= {"rackwise_slurm_adopt": True, "rackwise_slurm_reconfigure": True}
    fleet.run(ROLE)
    good = installed(lab), loaded(lab)
    fleet.hosts["n04"], fleet.hosts["n05"] = fleet.hosts["n05"], fleet.hosts["n04"]
    fleet.run(ROLE, rackwise_slurm_topologies={"nvlink": "block"})
    assert loaded(lab, "nvlink") != good[1]

    fleet.variables |= {"rackwise_slurm_rollback": True, "rackwise_slurm_topologies": {"nvlink": "block"}}
    deaf = fake_slurm(lab, "scontrol", '[ "$1" = reconfigure ] && exit 0')
    assert "Slurm has elsewhere: n[04-05]" in fleet.run(ROLE, succeeds=False, **deaf).text
    assert "moved 2 (n[04-05])" in fleet.run(ROLE).text
    assert (installed(lab), loaded(lab)) == good
    assert not (lab.folder / "topology.yaml").exists()
    assert fleet.run(ROLE).changed == {"controller": 0}


def test_the_layout_suits_the_controllers_version_and_nodes(lab, fleet, suite):
    fleet.hosts["n12"] = {}
    fleet.variables["rackwise_slurm_version"] = "26.05"
    fleet.hosts["n99"] = {"rackwise_domain": "d9"}
    run = fleet.run(ROLE, rackwise_slurm_adopt=True, rackwise_slurm_reconfigure=True, rackwise_slurm_block_sizes="4,16")
    assert "Slurm has no node of that name (see rackwise_slurm_name): n99" in run.text
    assert re.search(r"in no block.*n12", run.text)
    assert ("for Slurm before 25.05" in run.text) == (suite == OLD)
    assert "n[09-11]" in loaded(lab).values()


@pytest.mark.parametrize("suite", [OLDEST])
def test_a_release_without_blocks_gets_a_tree_and_is_refused_what_it_lacks(lab, inventory):
    lab.configure(NODES, "tree", extra="PrivateData=cloud\n")
    (lab.folder / "topology.conf").write_text(before := "SwitchName=all Nodes=n[01-12]\n")
    lab.start()
    inventory.variables |= {"rackwise_slurm_adopt": True, "rackwise_slurm_reconfigure": True}
    refused = inventory.run(ROLE, succeeds=False, rackwise_slurm_topologies={"nvlink": "block"})
    assert "needs Slurm 25.05 or later" in refused.text
    assert installed(lab) == before

    inventory.run(ROLE)
    assert {"n[01-04]", "n[05-08]", "n[09-12]"} <= set(re.findall(r"Nodes=(\S+)", lab.show_topology()))
    inventory.run(ROLE, rackwise_slurm_rollback=True)
    assert (installed(lab), re.findall(r"SwitchName=(\S+)", lab.show_topology())) == (before, ["all"])


@new_slurm
def test_a_file_that_slurm_rejects_is_never_installed(lab, fleet):
    files = {"topology.conf": "BlockName=a Nodes=n01\nBlockName=a Nodes=n02\n"}
    lab.run("hostname", "some-controller")
    play = [{"hosts": "controller", "gather_facts": False, "tasks": [{"rackwise.fleet.slurm_files": {"files": files}}]}]
    assert "has already been defined" in fleet.run(play, succeeds=False).text
    assert installed(lab) == BY_HAND


def test_a_failed_reconfigure_is_rolled_back_and_tried_again(lab, fleet):
    fleet.variables |= {"rackwise_slurm_adopt": True, "rackwise_slurm_reconfigure": True}
    spoil = fake_slurm(lab, "scontrol", '[ "$1" = reconfigure ] && echo nonsense >> /lab/topology.conf')
    assert "the earlier file is back" in fleet.run(ROLE, succeeds=False, **spoil).text
    assert (installed(lab), list(loaded(lab))) == (BY_HAND, ["east", "west"])
    assert not (fleet.state / "layouts").exists()

    fleet.run(ROLE)
    assert len(loaded(lab)) == 3
    assert len(list(lab.folder.glob("topology.conf.before*"))) == 1


@new_slurm
def test_a_reconfigure_that_loads_nothing_is_noticed(lab, fleet):
    deaf = fake_slurm(lab, "scontrol", '[ "$1" = reconfigure ] && exit 0')
    run = fleet.run(ROLE, succeeds=False, rackwise_slurm_adopt=True, rackwise_slurm_reconfigure=True, **deaf)
    assert "Slurm lacks: n[09-12]" in run.text
    assert installed(lab) == BY_HAND


@new_slurm
def test_where_no_throwaway_controller_can_run(lab, fleet):
    fleet.variables |= {"rackwise_slurm_adopt": True, **fake_slurm(lab, "slurmctld", '[ "$1" = -D ] && exit 1')}
    assert "can't be checked" in fleet.run(ROLE, succeeds=False).text
    assert "can't be checked" in fleet.run(ROLE, rackwise_slurm_check="auto").text
    assert installed(lab) != BY_HAND


@new_slurm
def test_hosts_are_not_removed_unnoticed(lab, fleet):
    fleet.variables["rackwise_slurm_adopt"] = True
    fleet.hosts["n01"] = {}
    assert "n01 would be removed, and discover has no answer" in fleet.run(ROLE, succeeds=False).text
    del fleet.hosts["n01"]
    assert "1 of 8 hosts would be removed" in fleet.run(ROLE, succeeds=False).text
    fleet.hosts = {name: {} for name in NODES} | {"controller": fleet.hosts["controller"]}
    assert "no host has an accelerator domain" in fleet.run(ROLE, succeeds=False).text
    assert installed(lab) == BY_HAND

    fleet.hosts["n02"] = {"rackwise_domain": "d0"}
    assert "removed 7" in fleet.run(ROLE, rackwise_slurm_allow_removal=True).text


@new_slurm
def test_topology_yaml(lab, fleet):
    fleet.variables |= {"rackwise_slurm_adopt": True, "rackwise_slurm_reconfigure": True}
    (lab.folder / "topology.yaml").write_text("- topology: mine\n  flat: true\n")
    assert "would override topology.conf" in fleet.run(ROLE, succeeds=False).text

    for index, name in enumerate(NODES):
        fleet.hosts[name]["rackwise_fabric"] = [f"leaf{index // 6}", "spine"]
    topologies = {
        "any": "flat",
        "nvlink": {"kind": "block", "hosts": "n0*"},
        "ib": {"kind": "tree", "cluster_default": True},
    }
    fleet.run(ROLE, rackwise_slurm_topologies=topologies)
    assert sorted(loaded(lab, "nvlink").values()) == ["n09", "n[01-04]", "n[05-08]"]
    assert "SwitchName=spine" in lab.show_topology()
    assert fleet.run(ROLE, rackwise_slurm_topologies=topologies).changed == {"controller": 0}

    with (lab.folder / "slurm.conf").open("a") as config:
        config.write("PartitionName=gpu Nodes=ALL Topology=nvlink\n")
    del topologies["nvlink"]
    fleet.variables["rackwise_slurm_topologies"] = topologies
    assert "topology nvlink would be removed" in fleet.run(ROLE, succeeds=False).text
    assert "throwaway slurmctld refused" in fleet.run(ROLE, succeeds=False, rackwise_slurm_allow_removal=True).text


@new_slurm
def test_site_installs_only_where_enabled_and_stores_the_layout_after(lab, fleet):
    fleet.hosts["controller"] |= {"rackwise_slurm_enabled": True}
    fleet.run("site", "--limit", "controller", succeeds=False)
    assert (fleet.state / "topology.conf").exists()
    assert not (fleet.state / "layouts").exists()

    fleet.run("site", "--limit", "controller", rackwise_slurm_adopt=True)
    assert [block["name"] for block in fleet.stored("layouts/default.json")["blocks"]][:2] == ["east", "west"]
    fleet.run("site", "--limit", "controller")
    assert fleet.run("site", "--limit", "controller").changed == {"controller": 0}


def test_node_lines_place_jobs_by_constraint_and_gres(lab, fleet):
    for name, model in {"cpu1": "cpu", "hgx1": "h100", "amd1": "mi300x_cpx", "npu1": "rebel"}.items():
        fleet.add(name, model, rackwise_domain="d9", rackwise_slurm_node_options={"State": "CLOUD"})
    fleet.run("discover", "--limit", "*1:!n01:!n11")
    fleet.variables |= {"rackwise_slurm_hosts": "all:!controller", "rackwise_slurm_nodes": True}
    fleet.variables |= {"rackwise_slurm_adopt": True, "rackwise_slurm_reconfigure": True}
    assert "set GresTypes=gpu,npu" in fleet.run(ROLE).text
    assert not (lab.folder / "gres.conf").exists()

    config = lab.folder / "slurm.conf"
    config.write_text(config.read_text().replace("PartitionName", "Include rackwise-nodes.conf\nPartitionName"))
    assert "first set GresTypes" in fleet.run(ROLE, succeeds=False).text
    theirs = "NodeName=old1 Name=gpu Type=a100 File=/dev/nvidia[0-3]"
    config.write_text("GresTypes=gpu,npu\nNodeName=old1 State=CLOUD Gres=gpu:a100:4\n" + config.read_text())
    (lab.folder / "gres.conf").write_text(theirs + "\n")
    assert "also serves old1" in fleet.run(ROLE, succeeds=False).text
    fleet.variables["rackwise_slurm_gres_lines"] = [theirs]
    assert fleet.run(ROLE, rackwise_slurm_reconfigure=False).changed == {"controller": 1}
    assert fleet.run(ROLE).changed == {"controller": 1}

    assert lab.would_allocate(1, "--constraint=nvidia_h100_80gb_hbm3&infiniband") == ["hgx1"]
    assert lab.would_allocate(1, "--gres=gpu:nvidia_h100_80gb_hbm3:8") == ["hgx1"]
    assert lab.would_allocate(1, "--gres=gpu:a100:4") == ["old1"]
    assert lab.would_allocate(1, "--gres=gpu:64") == ["amd1"]
    assert lab.would_allocate(1, "--constraint=zen4", "--gres=npu:4") == ["npu1"]
    assert lab.run(
        "sbatch", "--test-only", "--constraint=nvidia", "--gres=gpu:9", "--wrap=true", check=False
    ).returncode
    assert fleet.run(ROLE).changed == {"controller": 0}

    fleet.hosts["cpu1"]["rackwise_slurm_features"] = ["late"]
    fleet.run(ROLE, rackwise_slurm_reconfigure=False)
    fleet.run(ROLE)
    assert lab.would_allocate(1, "--constraint=late") == ["cpu1"]

    config.write_text(config.read_text() + "PartitionName=npu Nodes=npu1\n")
    del fleet.hosts["npu1"]
    assert "would not start without npu1" in fleet.run(ROLE, succeeds=False, rackwise_slurm_allow_removal=True).text


@new_slurm
def test_nodes_that_place_themselves_or_are_dynamic(lab, fleet):
    lab.configure(NODES, extra="MaxNodeCount=99\nNodeName=x1 NodeAddr=127.0.0.1 State=CLOUD Topology=default:east\n")
    lab.run("scontrol", "reconfigure")
    lab.run("scontrol", "create", "NodeName=n13", "CPUs=1", "State=CLOUD")
    fleet.hosts["n13"] = {"rackwise_domain": "d3"}
    (lab.folder / "topology.conf").chmod(0o664)
    fleet.run(ROLE, rackwise_slurm_adopt=True, rackwise_slurm_reconfigure=True)
    assert "n13" in loaded(lab).values()
    assert (lab.folder / "topology.conf").stat().st_mode & 0o777 == 0o664

    down = fake_slurm(lab, "scontrol", "exit 1")
    assert fleet.run(ROLE, **down).changed == {"controller": 0}


@new_slurm
def test_the_installed_layout_reaches_the_state_host_before_a_later_failure(lab, fleet):
    fleet.run(
        [{**ROLE[0], "tasks": [{"fail": {}}]}], succeeds=False, rackwise_slurm_adopt=True, rackwise_state_host="keeper"
    )
    assert "Nodes=n[09-12]" in installed(lab)
    assert fleet.stored("layouts/default.json")["installed_on"]
