"""The module and the source against real lldpd, in private namespaces that reach nothing outside."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import NodeFacts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.discovery import record_neighbours
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.formats.lldp_tables import (
    parse_tables,
)
from support.cabling import Delivery
from support.node import install_tool
from support.playbooks import BIN, ansible_environment
from unit.sources.surveys import fabrics, find, saved, variables

FORMS = ("json0", "json", "keyvalue", "plain")

# n1 also hears itself and a management switch, whose name has a quotation mark. The shell waits on its input at the
# end, so the lab goes when the tests do.
NETWORK = r"""
mount -t tmpfs none /run
mkdir /run/netns /run/lldpd
devices="n1 n2 n3 leaf1 leaf2 spine1 oob"
for device in $devices; do ip netns add $device; done
cable() {
    ip link add $2 netns $1 type veth peer name $4 netns $3
    ip -n $1 link set $2 up
    ip -n $3 link set $4 up
}
cable n1 eth0 oob swp1; cable n1 eth1 leaf1 swp1; cable n1 vf0 n1 rep0
cable n2 eth1 leaf1 swp2; cable n3 eth1 leaf2 swp1
cable leaf1 swp9 spine1 swp1; cable leaf2 swp9 spine1 swp2
for device in $devices; do
    name=$device; [ $device = oob ] && name="'oob\"1'"
    printf '%s\n' "configure system hostname $name" "configure lldp tx-interval 1" "configure lldp tx-hold 600" \
        > /run/$device.conf
    ip netns exec $device lldpd -d -u /run/$device.sock -O /run/$device.conf </dev/null >/dev/null 2>&1 &
done
for expected in n1:4 n2:1 n3:1 leaf1:3 leaf2:2 spine1:2; do
    tries=600
    until [ "$(lldpctl -u /run/${expected%:*}.sock -f keyvalue 2>&1 | grep -c 'port.ttl=600')" = ${expected#*:} ]; do
        tries=$((tries - 1)); [ $tries -gt 0 ]; sleep 0.1
    done
done
echo ready
read -r _
"""


@pytest.fixture(scope="module")
def lldpctl():
    """The command that asks one device's lldpd."""
    program = shutil.which("lldpctl", path="/usr/sbin:/usr/bin")
    if os.geteuid() != 0 or not program:
        pytest.skip("the LLDP lab needs root and lldpd")
    unshare = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
    with subprocess.Popen([*unshare, "sh", "-ec", NETWORK], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as lab:
        assert lab.stdout.readline() == b"ready\n"
        yield lambda device: ["nsenter", f"--target={lab.pid}", "--mount", program, "-u", f"/run/{device}.sock"]


def table(lldpctl, device, form):
    return subprocess.run([*lldpctl(device), "-f", form], capture_output=True, text=True, check=True).stdout


def lldp_info(lldpctl, device, folder):
    """Runs the module under Ansible, in check mode, with lldpctl pointed at a device."""

    def run_module(name, arguments):
        install_tool(folder, "lldpctl", f'exec {" ".join(lldpctl(device))} "$@"')
        command = [BIN / "ansible", "localhost", "--check", "-e", f"ansible_python_interpreter={sys.executable}"]
        command += ["-m", f"rackwise.fleet.{name}", "-a", json.dumps(arguments)]
        environment = {**ansible_environment(folder), "PATH": f"{folder}:{os.environ['PATH']}"}
        done = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout.partition("=>")[2])

    return run_module


def test_every_form_gives_the_cables(lldpctl):
    for form in FORMS:
        (read,) = parse_tables(table(lldpctl, "leaf1", form), "leaf1")
        cables = [(each.interface, each.name, each.port) for each in read.neighbours]
        assert cables == [("swp1", "n1", "eth1"), ("swp2", "n2", "eth1"), ("swp9", "spine1", "swp1")], form


def test_the_audit_finds_what_differs_from_a_plan(lldpctl, tmp_path):
    delivery = Delivery(tmp_path, ["n1", "n2", "n3"])
    files = [delivery.saved(f"{name}.txt", table(lldpctl, name, "plain")) for name in ("n1", "n2", "leaf2", "spine1")]
    plan = "From,Port,To,Port\nn3,eth1,leaf2,swp1\nleaf1,swp9,spine1,swp1\nleaf2,swp9,spine1,swp2\n"
    assert delivery.audit(plan + "n1,eth1,leaf1,swp1\nn2,eth1,leaf1,swp2\n", lldp_files=files) == []
    [swap] = delivery.audit(plan + "n1,eth1,leaf1,swp2\nn2,eth1,leaf1,swp1\n", lldp_files=files)
    assert "swapped: n1 eth1 goes to leaf1 swp1, and n2 eth1 to leaf1 swp2" in swap.message


def test_hosts_and_a_spines_table_give_the_tree(lldpctl, tmp_path):
    def discover(host, device):
        state = State(str(tmp_path / "state"))
        record_neighbours(host, NodeFacts(), variables(lldp=True), state, lldp_info(lldpctl, device, tmp_path))
        return state

    hosts = ["n1", "n2", "n3"]
    assert [discover(host, host).warnings for host in hosts] == [[], [], []]
    assert discover("n1", "n1").changes == []
    state = discover("n2", "stopped")
    assert "n2: lldpctl failed" in state.warnings[0]
    assert 'oob"1' in [each["name"] for each in state.read("hosts/n1/lldp.json")["neighbours"]]

    assert fabrics(find("lldp", hosts, state, lldp=True)) == {"n1": "leaf1", "n2": "leaf1", "n3": "leaf2"}
    found = find("lldp", hosts, state, lldp_files=saved(tmp_path, "spine1.json", table(lldpctl, "spine1", "json")))
    assert fabrics(found) == {"n1": "leaf1 spine1", "n2": "leaf1 spine1", "n3": "leaf2 spine1"}
    assert found.notes == ()
