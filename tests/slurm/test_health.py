"""Draining and resuming, on live controllers."""

import json
import os
import shlex
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.journal import keep_journal
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.settings import SlurmSettings
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.slurm import apply_to_slurm, release
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.state import NodeState
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.program import build_program
from support.node import install_tool, model
from support.reports import PASS, UNKNOWN, fault, report
from support.slurm_lab import DEADLINE, NEW, SLURMD_CONF

NODES = [f"n{number:02}" for number in range(1, 13)]
OURS = "rackwise: GpuEcc [broken]"
BROKEN = fault()
CHECK_DISK = "/usr/lib/nagios/plugins/check_disk"

new_slurm = pytest.mark.parametrize("suite", [NEW])


class Site:
    """Twelve nodes, of which three may be drained."""

    def __init__(self, lab, extra="", state="IDLE"):
        lab.configure(NODES, "tree", f"RebootProgram=/bin/true\nSuspendTimeout=3600\n{extra}", state=state)
        (lab.folder / "topology.conf").write_text("SwitchName=leaf Nodes=n[01-12]\n")
        lab.start()
        self.lab = lab
        self.wrap_scontrol()

    def wrap_scontrol(self, before=""):
        install_tool(self.lab.folder, "scontrol", f'{before}\nexec {shlex.join(self.lab.prefix)} scontrol "$@"')

    def settings(self, drain=True):
        return SlurmSettings(drain=drain, max_drained_percent=25, bin_dir=str(self.lab.folder))

    def check(self, node, ecc, drain=True, **others):
        return apply_to_slurm(report(GpuEcc=ecc, **others), self.settings(drain), node, DEADLINE)

    def update(self, nodes, *changes):
        self.lab.run("scontrol", "update", f"NodeName={nodes}", *changes)

    def shown(self, node):
        return self.lab.run("scontrol", "show", "node", node).stdout

    def drained(self):
        listed = self.lab.run("sinfo", "--Node", "--noheader", "--states=drain", "--format=%N %E").stdout
        return dict(line.split(" ", 1) for line in listed.splitlines() if line[:3] in NODES)


@pytest.fixture
def site(lab):
    return Site(lab)


def test_a_fault_drains_and_only_a_good_reading_resumes(site):
    site.check("n01", UNKNOWN)
    assert site.drained() == {}
    assert site.check("n01", BROKEN) == f"drained n01: {OURS}"
    assert site.check("n01", UNKNOWN) == "left n01 alone: it stays drained for GpuEcc"
    assert site.drained() == {"n01": OURS}
    site.check("n01", UNKNOWN, GpuBus=fault(message='x" State=RESUME\n] [root@1] 50%s'))
    assert site.drained() == {"n01": "rackwise: GpuEcc,GpuBus [x State RESUME root 1 50 s]"}
    assert site.check("n01", PASS, GpuBus=PASS) == "resumed n01: GpuEcc, GpuBus cleared"
    assert site.drained() == {}


def test_a_node_that_keeps_failing_is_held_until_a_person_resumes_it(site, tmp_path):
    def rounds(*verdicts):
        for verdict in verdicts:
            keep_journal(NodeState(str(tmp_path), read_only=False), report(GpuEcc=verdict))
            settings = replace(site.settings(), hold_after=2)
            said = apply_to_slurm(report(GpuEcc=verdict), settings, "n01", DEADLINE, str(tmp_path))
        return said

    held = "rackwise held: GpuEcc [2 separate faults, so resume it by hand. broken]"
    assert rounds(BROKEN, UNKNOWN, BROKEN, PASS).startswith("resumed n01")
    assert rounds(BROKEN, PASS).endswith("it is held until a person resumes it")
    assert release(site.settings(), "n01", DEADLINE).startswith("left n01 alone")
    assert site.drained() == {"n01": held}

    site.update("n[11-12]", "State=DRAIN", f"Reason={OURS}")
    assert site.check("n02", BROKEN).endswith("the limit of 3 in 12 nodes is reached")

    rounds(BROKEN)
    site.update("n01", "State=RESUME")
    assert rounds(BROKEN) == f"drained n01: {OURS}"
    assert rounds(PASS, BROKEN, PASS).startswith("resumed n01")
    assert rounds(BROKEN) == f"drained n01: {held}"


def test_our_drain_is_undone_though_no_slurmd_has_registered(lab):
    site = Site(lab, state="UNKNOWN")
    site.update("n[01-02]", "State=DRAIN", f"Reason={OURS}")
    assert "State=UNKNOWN+DRAIN" in site.shown("n01")
    assert release(site.settings(), "n01", DEADLINE).startswith("resumed n01")
    assert site.check("n02", PASS).startswith("resumed n02")
    assert "DRAIN" not in site.shown("n[01-02]")


def test_without_consent_it_only_says_what_it_would_do(site):
    site.update("n02", "State=DRAIN", f"Reason={OURS}")
    assert site.check("n01", BROKEN, drain=False).startswith("would drain n01")
    assert site.check("n02", PASS, drain=False).startswith("would resume n02")
    assert site.drained() == {"n02": OURS}


def test_what_an_operator_did_survives(site):
    site.update("n01", "State=DRAIN", "Reason=new cable")
    site.update("n02", "State=DOWN", "Reason=new board")
    site.update("n[03-06]", "State=DRAIN", f"Reason={OURS}")
    site.update("n03", "State=DRAIN", f"Reason={OURS} keep")
    site.update("n04", "State=DRAIN", f"Reason={OURS}\nkeep")
    site.update("n05", "State=POWER_DOWN_ASAP")
    site.lab.run("scontrol", "reboot", "ASAP", "n06")
    for node in NODES[:6]:
        answers = [
            site.check(node, BROKEN, GpuBus=BROKEN),
            site.check(node, PASS),
            release(site.settings(), node, DEADLINE),
        ]
        assert [answer for answer in answers if not answer.startswith(f"left {node} alone")] == []
    assert site.drained()["n01"] == "new cable"
    assert site.drained()["n03"] == f"{OURS} keep"


def test_a_node_in_maintenance_is_not_drained(site):
    window = ["StartTime=now", "Duration=60", "Users=root", "Flags=MAINT", "Nodes=n01"]
    site.lab.run("scontrol", "create", "reservation", *window)
    wait_for(lambda: "MAINTENANCE" in site.shown("n01"))
    assert "maintenance" in site.check("n01", BROKEN)
    assert site.drained() == {}


@new_slurm
def test_an_operator_who_drains_while_we_count_wins(site):
    drain = shlex.join([*site.lab.prefix, "scontrol", "update", "NodeName=n01", "State=DRAIN", "Reason=mine"])
    site.wrap_scontrol(f'[ "$1" = --all ] && [ -e "$0.wrote" ] && {drain}; [ "$1" = update ] && touch "$0.wrote"')
    site.check("n01", BROKEN)
    assert site.drained() == {"n01": "mine"}


@new_slurm
def test_a_drain_that_cannot_be_counted_is_withdrawn(site):
    site.wrap_scontrol('[ "$1" = --all ] && [ -e "$0.wrote" ] && exit 1; [ "$1" = update ] && touch "$0.wrote"')
    with pytest.raises(RackwiseError, match="cannot ask Slurm"):
        site.check("n01", BROKEN)
    assert "rackwise pending" in site.lab.log
    assert site.drained() == {}


def test_draining_stops_at_the_limit_until_there_is_room(site):
    site.update("n[10-12]", "State=DRAIN", f"Reason={OURS}")
    assert site.check("n01", BROKEN).endswith("the limit of 3 in 12 nodes is reached")
    assert release(site.settings(drain=False), "n12", DEADLINE).startswith("resumed n12")
    site.check("n01", BROKEN)
    assert sorted(site.drained()) == ["n01", "n10", "n11"]


def test_the_limit_holds_when_every_node_sees_room_at_once(site):
    # No node's first change goes through until all twelve have decided on one.
    site.wrap_scontrol(
        '[ "$1" = update ] && touch "$0.$2" && until [ "$(ls "$0".* | wc -l)" = 12 ]; do sleep 0.2; done'
    )
    with ThreadPoolExecutor(len(NODES)) as pool:
        answers = list(pool.map(lambda node: site.check(node, BROKEN), NODES))
    assert list(site.drained().values()) == [OURS] * 3
    assert sum(answer.startswith("did not drain") for answer in answers) == 9


@new_slurm
@pytest.mark.parametrize("node", ["absent", "n[01-12]", "ALL", "--all"])
def test_a_name_that_is_not_one_node_is_refused(site, node):
    with pytest.raises(RackwiseError, match=r"not found|not the name"):
        site.check(node, BROKEN)
    assert site.drained() == {}


def test_slurmd_drains_and_resumes_through_the_program(lab):
    def expect_gpus(count):
        config = {"expect": {"gpu": {"count": count}}, "slurm": {"drain": True, "conf": "/lab/slurm.conf"}}
        (lab.folder / "health.json").write_text(json.dumps(config))

    model("h100").write(lab.folder / "machine")
    (lab.folder / "rackwise").write_bytes(build_program())
    check = "/usr/bin/python3 /lab/rackwise check --slurm --root /lab/machine --config /lab/health.json"
    install_tool(lab.folder, "health", f"{check} >/lab/said 2>&1; mv /lab/said /lab/health.log")
    site = Site(lab, f"{SLURMD_CONF}HealthCheckProgram=/lab/health\nHealthCheckInterval=3600\n")
    log = lab.folder / "health.log"

    expect_gpus(9)
    lab.start_slurmd("n01")  # which runs the check before it registers
    wait_for(log.exists)
    assert site.drained().get("n01", "").startswith("rackwise: GpuCount"), log.read_text()

    # The usual repair. Slurm adds to our reason on the way.
    wait_for(lambda: "SlurmdStartTime=None" not in site.shown("n01"))
    lab.run("scontrol", "reboot", "n01")
    wait_for(lambda: "REBOOT_ISSUED" in site.shown("n01"))
    lab.run("sh", "-c", 'kill -KILL "$(cat slurmd.pid)"; sleep 1')  # boot times are whole seconds
    lab.start_slurmd("n01", "-b")
    wait_for(lambda: "REBOOT_ISSUED" not in site.shown("n01"))
    assert " : reboot " in site.drained()["n01"]

    expect_gpus(8)
    lab.run("env", "-i", "SLURMD_NODENAME=n01", "/lab/health")
    assert site.drained() == {}, log.read_text()


@new_slurm
def test_a_monitoring_plugin_drains_and_resumes(site):
    if not os.path.exists(CHECK_DISK):
        pytest.skip("needs monitoring-plugins-basic")
    lab = site.lab
    shutil.copy(CHECK_DISK, lab.folder)
    model("cpu").write(lab.folder / "machine")
    (lab.folder / "rackwise").write_bytes(build_program())
    command = ["/lab/check_disk", "-w", "20%", "-c", "10%", "-p", "/tmp/scratch"]
    config = {
        "site_checks": {"ScratchSpace": {"command": command, "protocol": "nagios", "mode": "enforcing"}},
        "slurm": {"drain": True, "conf": "/lab/slurm.conf"},
    }
    (lab.folder / "health.json").write_text(json.dumps(config))
    (lab.folder / "health.json").chmod(0o644)

    def with_scratch_holding(kibibytes):
        lab.run("sh", "-c", f"head -c {kibibytes}K /dev/zero >/tmp/scratch/file")
        check = "/usr/bin/python3 /lab/rackwise check --slurm --root /lab/machine --config /lab/health.json"
        return lab.run("env", "-i", "SLURMD_NODENAME=n01", *check.split()).stdout

    lab.run("sh", "-ec", "mkdir /tmp/scratch; mount -t tmpfs -o size=10000K none /tmp/scratch")
    assert with_scratch_holding(8500) == "left n01 alone: no enforced fault\n"  # the plugin only warns
    said = with_scratch_holding(9800)
    assert site.drained().get("n01", "").startswith("rackwise: ScratchSpace [DISK CRITICAL - free space"), said
    assert with_scratch_holding(0) == "resumed n01: ScratchSpace cleared\n"
    assert site.drained() == {}


def wait_for(condition):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
