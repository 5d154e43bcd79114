"""``fabric_info`` and the real ibnetdiscover, on a fabric that ibsim simulates in private namespaces."""

import glob
import json
import os
import shutil
import subprocess
import sys

import pytest
from ansible_collections.rackwise.fleet.plugins.filter.fabric import fabric_placements, from_ibnetdiscover
from support.cabling import Delivery
from support.node import install_tool

from examples.simulated_fleet.adapters import adapter_guid, add_connectx
from examples.simulated_fleet.infiniband import Network, rail_leaves
from examples.simulated_fleet.machine import Machine

SCRIPT = """
ip link set lo up
ibsim -n -s fabric.net >ibsim.log 2>&1 </dev/null &
until grep -q sim:ctl /proc/net/unix; do kill -0 $!; sleep 0.1; done
LD_PRELOAD=$SHIM OSM_TMP_DIR=$PWD OSM_CACHE_DIR=$PWD opensm -o -f "$PWD/opensm.log" >/dev/null
ibnetdiscover -p >ports.out
$PYTHON -m ansible_collections.rackwise.fleet.plugins.modules.fabric_info arguments.json >result.json
"""


@pytest.fixture
def shim():
    found = glob.glob("/usr/lib/*/umad2sim/libumad2sim.so") + glob.glob("/usr/lib*/umad2sim/libumad2sim.so")
    if os.geteuid() != 0 or not found or not all(map(shutil.which, ("ibsim", "opensm", "ibnetdiscover"))):
        pytest.skip("needs root, ibsim-utils, opensm and infiniband-diags")
    return found[0]


def test_one_scan_of_a_simulated_fabric(tmp_path, shim):
    network, machines = Network(), [Machine(f"gpu{number}") for number in range(6)]
    for number, machine in enumerate(machines):
        add_connectx(machine, "ibsim0", "0000:0b:00.0")  # the name that the simulator gives its port
        add_connectx(machine, "mlx5_1", "0000:0c:00.0")
        network.add_host(machine, rail_leaves(machine, "ab"[number // 3]), spines=2, described=number != 4)
    plan = network.plan()
    network.swap(("gpu1", "mlx5_1"), ("gpu2", "mlx5_1"))
    (tmp_path / "fabric.net").write_text(network.dump())
    # The simulator numbers a port on from its node.
    guid = f"{adapter_guid(machines[0], 'mlx5_1') + 1:016x}"
    gid = "fe80:0000:0000:0000:" + ":".join(guid[start : start + 4] for start in range(0, 16, 4))
    machines[0].put(f"{machines[0].links['sys/class/infiniband/mlx5_1']}/ports/1/gids", **{"0": gid})
    root = machines[0].write(tmp_path / "root")
    shutil.rmtree(root / "commands")
    arguments = {"root": str(root), "_ansible_check_mode": True}
    (tmp_path / "arguments.json").write_text(json.dumps({"ANSIBLE_MODULE_ARGS": arguments}))
    install_tool(tmp_path, "ibnetdiscover", f'LD_PRELOAD={shim} exec {shutil.which("ibnetdiscover")} "$@"')
    settings = {"SHIM": shim, "PYTHON": sys.executable, "SIM_HOST": f"H-{adapter_guid(machines[0], 'ibsim0'):016x}"}

    subprocess.run(
        ["unshare", "--net", "--pid", "--fork", "--kill-child", "timeout", "120", "sh", "-ec", SCRIPT],
        cwd=tmp_path,
        env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}", **settings},
        check=True,
    )

    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["changed"], result["failures"], len(result["fabrics"])) == (False, [], 1)
    hosts = {machine.name: [adapter_guid(machine, "ibsim0")] for machine in machines}
    for output in (result["fabrics"][0]["output"], (tmp_path / "ports.out").read_text()):
        found = fabric_placements(from_ibnetdiscover(output), hosts)
        assert [found[host]["fabric"] for host in hosts] == [
            [leaf, "spine-gpu0"] for leaf in ("leaf-gpu0", "leaf-gpu3") for __ in range(3)
        ]
        named = [host for host in hosts if host != "gpu4"]  # it has no description, and here no record
        [swap] = [each for each in Delivery(tmp_path, hosts).audit(plan, output, hosts=named) if each.hosts]
        assert "gpu1 mlx5_1 goes to leaf-a-r1 port 5, and gpu2 mlx5_1 to leaf-a-r1 port 4" in swap.message
