"""The slurm role beside nodes that Slurm has, and leaves out of its listings."""

import pytest
from support.slurm_lab import NEW, OLDEST
from support.slurm_role import NODES, ROLE


@pytest.mark.parametrize("suite", [OLDEST])
def test_22_05_hides_cloud_nodes_that_are_powered_down(lab, inventory):
    lab.configure(NODES, "tree")
    (lab.folder / "topology.conf").write_text("SwitchName=all Nodes=n[01-12]\n")
    lab.start()
    inventory.variables |= {"rackwise_slurm_adopt": True, "rackwise_slurm_reconfigure": True}
    inventory.run(ROLE)
    assert "Nodes=n[05-08]" in lab.show_topology()

    lab.configure(NODES[:-1], "tree")
    del inventory.hosts["n12"]
    assert "the set of nodes changes (n12)" in inventory.run(ROLE).text
    assert " is UP" in lab.run("scontrol", "ping").stdout


@pytest.mark.parametrize("suite", [NEW])
def test_a_future_node_has_no_jobs_and_does_not_hide_those_of_others(lab, inventory):
    lab.configure(NODES, "tree", extra="NodeName=spare State=FUTURE\n")
    (lab.folder / "topology.conf").write_text("SwitchName=all Nodes=n[01-12]\n")
    lab.start()
    lab.allocate(1, "--nodelist=n01")

    def change(hostlist, succeeds):
        given = {"files": {"gres.conf": "# new\n"}, "check": "never", "unless_busy": [hostlist]}
        play = [{"hosts": "controller", "gather_facts": False, "tasks": [{"rackwise.fleet.slurm_files": given}]}]
        return inventory.run(play, succeeds=succeeds)

    assert "would end jobs on n01" in change("n[01-02],spare", succeeds=False).text
    assert change("spare", succeeds=True).changed == {"controller": 1}
