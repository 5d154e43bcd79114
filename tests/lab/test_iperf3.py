"""The accept playbook with real iperf3, between hosts in private network namespaces that reach nothing outside."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support.playbooks import Fleet

HOSTS = ("n1", "n2", "n3", "n4")
# Every link is shaped, so that the figures do not depend on the machine. The shell waits on its input at the end, so
# the lab goes when the test does.
NETWORK = r"""
mount -t tmpfs none /run
ip link add switch type bridge
ip link set switch up
for n in 1 2 3 4; do
    ip netns add n$n
    ip link add port$n type veth peer name eth0 netns n$n
    ip link set port$n master switch up
    ip -n n$n address add 192.0.2.$n/24 dev eth0
    ip -n n$n link set eth0 up
    rate=100mbit; [ $n = 3 ] && rate=10mbit
    tc -n n$n qdisc add dev eth0 root tbf rate $rate burst 256kbit latency 50ms
done
echo ready
read -r _
"""


@pytest.fixture
def fleet(tmp_path):
    if os.geteuid() != 0 or not shutil.which("iperf3"):
        pytest.skip("the lab needs root and iperf3")
    unshare = ["unshare", "--net", "--mount", "sh", "-ec", NETWORK]
    with subprocess.Popen(unshare, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as lab:
        assert lab.stdout.readline() == b"ready\n"
        fleet = Fleet(tmp_path)
        for number, host in enumerate(HOSTS, 1):
            python = tmp_path / f"python-{host}"
            python.write_text(
                f'#!/bin/sh\nexec nsenter --net=/proc/{lab.pid}/root/run/netns/{host} {sys.executable} "$@"\n'
            )
            python.chmod(0o755)
            fleet.add(host, ansible_python_interpreter=str(python), ansible_host=f"192.0.2.{number}")
        yield fleet


def test_the_host_whose_link_is_shaped_slow_is_the_only_one_to_fail(fleet):
    fleet.variables["rackwise_accept_tests"] = {
        "tcp": {"preset": "iperf3", "arguments": ["--time", 1], "tolerance": 0.6}
    }
    run = fleet.run("accept", "--forks", "2", succeeds=False)
    hosts = fleet.stored("acceptance.json")["hosts"]
    statuses = {host: each["status"] for host, each in hosts.items()}
    assert statuses == {"n1": "pass", "n2": "pass", "n3": "fail", "n4": "pass"}, run.output
    (finding,) = (each for each in hosts["n3"]["findings"] if each["finding"] == "fail")
    assert "slow in sending" in finding["message"]
    assert hosts["n3"]["figures"][0]["figure"] < 0.011 < hosts["n4"]["figures"][0]["figure"] < 0.11
    assert re.findall(r"(n\d) +:.* failed=1", run.output) == ["n3"]
