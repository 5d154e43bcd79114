"""Real processes under the supervisor of ``load_runs``."""

import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.load import folders, supervisor
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.load.runs import LoadRequest, serve
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.load.supervisor import LoadOrder
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.acceptance.active.definition import Place
from support.burn_in import declared
from support.node import install_tool
from unit.acceptance.test_node_in_use import add_process

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork.*:DeprecationWarning")


def eventually(look):
    deadline = time.monotonic() + 60
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Node:
    def __init__(self, root):
        root.mkdir()
        self.root, self.base = root, root.parent / "base"

    def call(self, *start, run="one", lease=120, check_mode=False, **options):
        return serve(Host(str(self.root)), LoadRequest(run, lease, start, **options), check_mode)

    def ended(self, name):
        eventually(lambda: self.call().runs[name].has_ended)
        return self.call().runs[name]


@pytest.fixture
def node(tmp_path, monkeypatch):
    node = Node(tmp_path / "n1")
    monkeypatch.setattr(folders, "base_path", lambda: str(node.base))
    monkeypatch.setattr(supervisor, "GRACE_SECONDS", 0.2)
    yield node
    if node.base.exists():
        folders.remove(str(node.base))  # without a lease, everything ends


def script(name, text, timeout=120, **options):
    return LoadOrder(name, ("sh", "-c", text), timeout, **options)


def stubborn(file, **options):
    """It ignores SIGTERM, and leaves an orphan in another session."""
    return script("load", f"trap '' TERM; (setsid sleep 300 & echo $! $$ > {file}); exec sleep 300", **options)


def pids_in(file):
    return eventually(lambda: file.exists() and file.read_text().split())


def living(pids):
    return [pid for pid in pids if Path(f"/proc/{pid}/cwd").exists()]


def test_a_command_gives_its_status_and_output_until_stop_names_it(node):
    node.call(script("a/../b", r"printf 'out\377'; echo err >&2; exit 3"), LoadOrder("words", ("echo", "$HOME;*"), 60))
    assert node.ended("a/../b")[1:5] == ("exited", 3, "out\ufffd", "err\n")
    assert node.ended("words").stdout == "$HOME;*\n"
    with pytest.raises(RackwiseError, match="in use until stop names it"):
        node.call(script("words", "true"))
    assert node.call(stop=["words", "unknown"]).runs["words"].state == "exited"
    assert list(node.call().runs) == ["a/../b"]


def test_long_output_keeps_its_head_and_tail(node):
    node.call(LoadOrder("many", ("seq", "1000000"), 60))
    text = node.ended("many").stdout
    assert (text[:4], text[-8:], len(text) < 600_000) == ("1\n2\n", "1000000\n", True)
    assert f"[{6_888_896 - 512 * 1024} bytes left out]" in text


@pytest.mark.parametrize("cause", ["timeout", "stop", "finish", "lease", "signal"])
def test_nothing_outlives_its_end(node, tmp_path, cause):
    running = node.call(stubborn(tmp_path / "pids", timeout=1.5 if cause == "timeout" else 120)).runs["load"]
    pids = pids_in(tmp_path / "pids")
    if cause == "lease":
        node.call(lease=0.01)
        eventually(lambda: not os.listdir(node.base))
    elif cause in ("stop", "finish"):
        assert node.call(stop=["load"] * (cause == "stop"), finish=cause == "finish").runs["load"][1:3] == (
            "stopped",
            -9,
        )
        assert bool(os.listdir(node.base)) == (cause == "stop")
    else:
        if cause == "signal":
            os.kill(running.supervisor, signal.SIGTERM)
        assert node.ended("load").state == ("timed_out" if cause == "timeout" else "stopped")
    assert living(pids) == []


def test_a_command_dies_with_its_supervisor(node, tmp_path):
    running = node.call(script("load", f"echo $$ > {tmp_path}/pids; exec sleep 300")).runs["load"]
    pids = pids_in(tmp_path / "pids")
    os.kill(running.supervisor, signal.SIGKILL)
    assert node.ended("load").stderr == "its supervisor died"
    eventually(lambda: not living(pids))


def test_only_a_server_may_go_into_the_background(node, tmp_path):
    text = f"setsid sleep 300 & echo $! > {tmp_path}/"
    node.call(script("server", text + "server", is_server=True), script("client", text + "client"))
    assert node.ended("client")[1:3] == ("exited", 0)
    assert living(pids_in(tmp_path / "client")) == []
    assert living(pids_in(tmp_path / "server"))
    assert node.call(finish=True).runs["server"].state == "stopped"
    assert living(pids_in(tmp_path / "server")) == []


def test_a_delayed_command_waits_and_can_be_called_off(node, tmp_path):
    assert node.call(script("late", f"touch {tmp_path}/ran", delay=100)).runs["late"].state == "waiting"
    assert node.call(stop=["late"]).runs["late"][1:3] == ("stopped", None)
    assert not (tmp_path / "ran").exists()


def test_the_supervisor_keeps_none_of_our_files(node):
    reading, writing = os.pipe2(os.O_NONBLOCK)
    node.call(script("load", "exec sleep 300"))
    os.close(writing)
    assert os.read(reading, 1) == b""
    os.close(reading)


def test_a_missing_or_untrusted_program_is_not_started(node, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared").chmod(0o777)
    for name in ("good", "writable", "data", "shared/inside"):
        install_tool(tmp_path, name, "true")
    (tmp_path / "writable").chmod(0o775)
    (tmp_path / "data").chmod(0o644)
    (tmp_path / "link").symlink_to("shared/inside")
    reasons = {
        "absent": "is not installed",
        "writable": f"another user can change {tmp_path}/writable",
        "link": f"another user can change {tmp_path}/shared",
        "data": "Permission denied",
    }
    runs = node.call(*(LoadOrder(name, (str(tmp_path / name),), 60) for name in (*reasons, "good"))).runs
    assert node.ended("good").rc == 0
    for name, reason in reasons.items():
        assert (runs[name].state, runs[name].stderr[-len(reason) :]) == ("not_started", reason)


def test_a_run_holds_its_node_between_commands_and_no_other_node(node, tmp_path):
    node.call(script("first", "true"))
    assert node.call(stop=["first"], look=True).busy is None
    refused = node.call(script("second", "true"), run="two")
    assert (refused.runs, refused.busy[:32]) == ({}, "another accept run is testing it")
    assert Node(tmp_path / "n2").call(run="two", look=True).busy is None
    assert node.call(look=True, host_name="alias")[:2] == ({}, None)
    node.call(finish=True)
    assert node.call(run="two", look=True).busy is None


def test_nothing_starts_on_a_busy_node_or_in_check_mode(node):
    assert node.call(script("load", "true"), check_mode=True).runs["load"].state == "not_started"
    assert not node.base.exists()
    add_process(node.root, 50, "train", "/dev/nvidia0")
    assert node.call(script("load", "true")) == ({}, "process 50 ('train') holds /dev/nvidia0", False)
    assert os.listdir(node.base) == []


def test_a_planted_folder_is_refused(node):
    node.base.symlink_to(node.root)
    with pytest.raises(RackwiseError, match="is not a folder of this user's alone"):
        node.call(script("load", "true"))


def test_real_iperf3_on_loopback(node):
    test = declared(preset="iperf3", arguments=["--time", 1, "--bitrate", "25M", "--length", 1000])
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        place = Place("127.0.0.1", "127.0.0.1", tcp_port=reserved.getsockname()[1])
        node.call(LoadOrder("alone", tuple(test.command_for(place)), 60))
        assert "Connection refused" in test.read(*node.ended("alone")[2:5]).problem
    node.call(LoadOrder("server", tuple(test.server_for(place)), 60, is_server=True))
    eventually(lambda: f":{place.tcp_port:04X} 00000000:0000 0A" in Path("/proc/net/tcp").read_text())
    node.call(LoadOrder("client", tuple(test.command_for(place)), 60, delay=0.1))
    assert 0 < test.read(*node.ended("client")[2:5]).figure < 0.15  # four streams, each held to 0.025
    assert node.ended("server")[1:3] == ("exited", 0)


def test_real_perftest_takes_the_options():
    """It reads them all before it looks for the adapter, which does not exist."""
    test, place = declared(preset="ib_write_bw"), Place("127.0.0.1", "127.0.0.1", "absent_0", 1, tcp_port=18600)
    for words in (test.server_for(place), test.command_for(place)):
        done = subprocess.run(words, capture_output=True, text=True, check=False, timeout=60)
        assert "device" in test.read(done.returncode, done.stdout, done.stderr).problem
        assert "Usage" not in done.stdout


def test_a_load_outlives_the_module_and_not_the_playbook(fleet, tmp_path):
    fleet.add("n1", "h100")
    load = {"id": "load", "command": ["sh", "-c", f"echo $$ > {tmp_path}/pids; exec sleep 300"], "timeout": 300}
    common = {"run": "one", "root": "{{ rackwise_root }}"}
    tasks = [
        {"rackwise.fleet.load_runs": {**common, "start": [load]}},
        {"rackwise.fleet.load_runs": {**common, "lease": 3, "look": True}, "register": "seen"},
        {"ansible.builtin.assert": {"that": ["seen.runs.load.state == 'running'", "seen.busy is none"]}},
    ]
    fleet.run([{"hosts": "all", "gather_facts": False, "tasks": tasks}])
    pids = pids_in(tmp_path / "pids")
    eventually(lambda: not living(pids))
