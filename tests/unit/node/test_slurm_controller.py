import os
import subprocess
import sys

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm import isolation
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm.config import read_config

NOBODY = 65534
SCRIPT = """
import ctypes, os, runpy, socket, sys
enter = runpy.run_path(sys.argv[1])["enter_private_network"]
import encodings.ascii, encodings.idna
os.setuid(int(sys.argv[2]))
ctypes.CDLL(None).prctl(4, 1)  # changing user made /proc/self root's, which starting a program would undo
enter()
socket.create_server(("127.0.0.2", 0))
print(os.getuid(), os.readlink("/proc/self/ns/net"))
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to try both kinds of user")
@pytest.mark.parametrize("user", [0, NOBODY])
def test_the_throwaway_controller_gets_a_network_of_its_own(user):
    uid, network = subprocess.check_output(
        [sys.executable, "-c", SCRIPT, isolation.__file__, str(user)], text=True
    ).split()
    assert int(uid) == user
    assert network != os.readlink("/proc/self/ns/net")


def test_slurm_conf_with_includes_comments_and_continued_lines(tmp_path):
    (tmp_path / "slurm.conf").write_text(
        "ClusterName=East\ntopologyplugin = topology/Block # not tree\n#NodeName=gone\nNodeName=DEFAULT CPUs=2\n"
        'NodeName=a[1-2] \\\n  CPUs=4\nInclude %c/*.conf\nPartitionName=p Nodes=ALL Topology="nv"\n'
    )
    (tmp_path / "east").mkdir()
    (tmp_path / "east/nodes.conf").write_text("NodeName=b1")
    config = read_config(str(tmp_path / "slurm.conf"))
    assert (config.topology_plugin, config.nodes, config.node_users) == (
        "block",
        ("a[1-2]", "b1"),
        ("partitionname=p nodes=ALL topology=nv",),
    )
