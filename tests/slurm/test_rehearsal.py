"""The throwaway slurmctld, on each release, and on builds that lack plugins."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from support.node import install_tool
from support.playbooks import Fleet
from support.slurm_lab import NEW, OLD, OLDEST
from support.slurm_role import NODES, ROLE

MODULE_UTILS = Path(__file__).parents[2] / "plugins/module_utils"
REHEARSE = """
import json, sys
from module_utils._manage.slurm.config import read_config
from module_utils._manage.slurm.controller import SlurmController
from module_utils._manage.slurm.rehearsal import rehearse
config = read_config(None)
result = rehearse(SlurmController(config, None, 60), json.loads(sys.argv[1]), config.topology_plugin, config.nodes)
print(json.dumps(result))
"""

# Names that nothing resolves, in folded lists, as sites have them.
SITE = """\
SlurmctldHost=head
GresTypes=gpu
TopologyPlugin=topology/tree
NodeName=n[01-08],login1 CPUs=4
Include rackwise-nodes.conf
"""
MARK = "# Written by rackwise.fleet, format 1.\n"
GOOD = {
    "topology.conf": "SwitchName=a Nodes=n[01-08]\nSwitchName=b Nodes=g[1-2]\nSwitchName=top Switches=a,b\n",
    "rackwise-nodes.conf": "NodeName=g[1-2] CPUs=32 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 Gres=gpu:h100:2\n",
    "gres.conf": MARK + "NodeName=g[1-2] Name=gpu Type=h100 File=/dev/nvidia[0-1] Cores=8-15\n",
}
BAD = {
    "nowhere": {"topology.conf": "SwitchName=top Switches=nowhere\n"},
    "Colour": {"rackwise-nodes.conf": "NodeName=g[1-2] Colour=red\n"},
    "Shape": {"gres.conf": MARK + "NodeName=g[1-2] Name=gpu Shape=round\n"},
}
SHARED = ("/run", "/tmp", "/etc/munge", "/var/lib/munge", "/var/log/munge", "/var/lib/slurm", "/var/log/slurm")
AS_IN_RPMS = ("auth_none", "cred_none")
BUILDS = {"none": (), "slurm": (*AS_IN_RPMS, "auth_munge"), "munge": (*AS_IN_RPMS, "auth_slurm")}
EACH_BUILD = [(suite, auth) for suite in (OLDEST, OLD, NEW) for auth in BUILDS if (suite, auth) != (OLDEST, "slurm")]


@pytest.fixture
def rehearse(lab):
    shutil.copytree(MODULE_UTILS, lab.folder / "module_utils", ignore=shutil.ignore_patterns("__pycache__"))
    lab.folder.chmod(0o755)

    def run(files, site=SITE, user="root"):
        (lab.folder / "slurm.conf").write_text(site)
        become = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
        return tuple(json.loads(lab.run(*become, "python3", "-c", REHEARSE, json.dumps(files)).stdout))

    return run


@pytest.mark.parametrize("user", ["root", "slurm"])
@pytest.mark.parametrize(("suite", "auth"), EACH_BUILD)
def test_good_files_pass_and_bad_ones_do_not(lab, rehearse, auth, user):
    lab.hide_plugins(*BUILDS[auth])
    before = lab.run("find", *SHARED).stdout
    assert rehearse(GOOD, user=user) == (True, None)
    for fault, files in BAD.items():
        ran, problem = rehearse(GOOD | files, user=user)
        assert ran
        assert fault in problem
    assert lab.run("find", *SHARED).stdout == before
    assert lab.run("sh", "-c", "grep -lE 'slurmctld|munged' /proc/*/comm", check=False).stdout == ""


@pytest.mark.parametrize("suite", [OLDEST, NEW])
def test_the_files_are_not_blamed_where_no_authentication_works(lab, rehearse):
    lab.hide_plugins(*AS_IN_RPMS, "auth_slurm", "auth_munge")
    ran, problem = rehearse(GOOD)
    assert not ran
    assert all(f"auth/{name}" in problem for name in BUILDS), problem


@pytest.mark.parametrize(("suite", "auth"), [(OLDEST, "munge"), (NEW, "slurm")])
def test_the_role_checks_its_files_beside_a_live_controller_without_auth_none(lab, suite, auth, tmp_path_factory):
    """The reconfigure after the check shows that the site's own key and socket still work."""
    lab.hide_plugins(*BUILDS[auth])
    # 22.05 shows cloud nodes only if told to.
    lab.configure(NODES, "tree", extra="PrivateData=cloud\n" if suite == OLDEST else "")
    conf = lab.folder / "slurm.conf"
    conf.write_text(conf.read_text().replace("/none", f"/{auth}"))
    (lab.folder / "topology.conf").write_text("SwitchName=all Nodes=n[01-12]\n")
    lab.run("sh", "-ec", "umask 077; head -c 64 /dev/urandom > slurm.key; mkdir -m 755 /run/munge /run/slurmctld")
    if auth == "munge":
        lab.run("munged", "--force", "--key-file=/lab/slurm.key", "--log-file=/tmp/log", "--seed-file=/tmp/seed")
    lab.start()

    fleet = Fleet(tmp_path_factory.mktemp("fleet"))
    install_tool(fleet.folder, "python3", f'exec {shlex.join(lab.prefix)} python3 "$@"')
    fleet.hosts = {name: {"rackwise_fabric": [f"leaf{index // 6}", "spine"]} for index, name in enumerate(NODES)}
    fleet.hosts["controller"] = {"ansible_python_interpreter": str(fleet.folder / "python3")}
    fleet.variables |= {"rackwise_slurm_hosts": "n*", "rackwise_slurm_check": "required"}
    run = fleet.run(ROLE, rackwise_slurm_adopt=True, rackwise_slurm_reconfigure=True)
    assert "Nodes=n[07-12]" in lab.show_topology(), run.text
