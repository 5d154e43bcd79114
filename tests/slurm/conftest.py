import shlex

import pytest
from support.node import install_tool
from support.playbooks import Fleet
from support.slurm_lab import NEW, OLD, SlurmLab
from support.slurm_role import BY_HAND, NODES


@pytest.fixture(params=[OLD, NEW])
def suite(request):
    return request.param


@pytest.fixture
def lab(suite, tmp_path):
    with SlurmLab(suite, tmp_path) as opened:
        yield opened


@pytest.fixture
def inventory(lab, tmp_path_factory):
    """Three domains of four hosts, and a Slurm controller that is yet to be configured."""
    fleet = Fleet(tmp_path_factory.mktemp("fleet"))
    install_tool(fleet.folder, "python3", f'exec {shlex.join(lab.prefix)} python3 "$@"')
    fleet.hosts = {name: {"rackwise_domain": f"d{index // 4}"} for index, name in enumerate(NODES)}
    fleet.hosts["controller"] = {"ansible_python_interpreter": str(fleet.folder / "python3")}
    fleet.variables |= {"rackwise_slurm_hosts": "n*", "rackwise_slurm_check": "required"}
    return fleet


@pytest.fixture
def fleet(lab, inventory):
    """The controller runs on a file written by hand, which lacks the third domain."""
    lab.configure(NODES)
    (lab.folder / "topology.conf").write_text(BY_HAND)
    lab.start()
    return inventory
