"""The site's own checks on a node, with real commands."""

import json
import os
import signal
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd_monitors import monitors_of
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.cli import capture
from ansible_collections.rackwise.fleet.plugins.module_utils._node.cli.main import main
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health import site_runs
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.cache import CheckRequest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.config import read_config
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.inquiry import inquire
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.refresh import refresh
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine import processes, site_commands
from support.node import install_tool

from examples.simulated_fleet.machine import Machine

NOBODY = 65534


class Node:
    """It keeps state between rounds. Its one site check is called Mine."""

    def __init__(self, folder):
        self.folder, self.root, self.config = folder, str(Machine().write(folder / "root")), {}

    def script(self, text, name="mine"):
        install_tool(self.folder, name, text)
        return self.folder / name

    def request(self, *command, **keys):
        config = {**self.config, "site_checks": {"Mine": {"command": list(map(str, command)), **keys}}}
        return CheckRequest(self.root, config, state_dir=str(self.folder / "state"), max_age=0)

    def check(self, *command, **keys):
        return refresh(self.request(*command, **keys)).checks["Mine"]

    def saved(self, *command, **keys):
        path = self.folder / "health.json"
        path.write_text(json.dumps(self.request(*command, **keys).config))
        path.chmod(0o644)
        return path


@pytest.fixture
def node(tmp_path, monkeypatch):
    for module in (processes, capture):  # or the program would take over pytest's signals
        monkeypatch.setattr(module, "end_tools_on_signals", lambda: None)
    return Node(tmp_path)


def program(*words):
    return main(["rackwise", *map(str, words)], None)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


@pytest.mark.parametrize(
    ("protocol", "statuses"),
    [
        (None, "pass fault fault fault fault"),
        ("nagios", "pass warn fault unknown unknown"),
        ("npd", "pass fault unknown unknown unknown"),
    ],
)
def test_the_protocol_reads_the_exit_status(node, protocol, statuses):
    verdicts = [node.check("sh", "-c", f"exit {code}", protocol=protocol) for code in (0, 1, 2, 3, 127)]
    assert [each.status for each in verdicts] == statuses.split()
    assert verdicts[-1].message == "sh exited with status 127"


@pytest.mark.parametrize(
    ("script", "protocol", "message"),
    [
        (r"printf '\n\033[31mbad\033[0m\0 \377disk\r\nmore\n'; echo no >&2; exit 1", "exit", "bad \ufffddisk"),
        ("echo only here >&2; exit 1", "exit", "only here"),
        ("echo 'a | b'", "exit", "a | b"),
        ("echo 'DISK OK | /=1B;2;3'", "nagios", "DISK OK"),
        ("head -c 3000000 /dev/zero | tr '\\0' x; exit 1", "exit", "x" * 997 + "..."),
        ("head -c 3000000 /dev/zero | tr '\\0' x", "exit", "x" * 997 + "..."),
    ],
    ids=["odd bytes", "errors", "bar", "performance data", "long fault", "long pass"],
)
def test_the_first_line_is_the_message(node, script, protocol, message):
    assert node.check(node.script(script), protocol=protocol).message == message


def test_no_shell_reads_the_words_and_no_callers_environment_reaches_them(node, monkeypatch):
    assert node.check("echo", "$HOME; `id` *", "", 5).message == "$HOME; `id` * 5"
    monkeypatch.setenv("TOKEN", "secret")
    assert node.check(node.script('echo "$(pwd) $LC_ALL $TOKEN."')).message == "/ C ."


def test_what_gives_no_exit_status_is_unknown(node):
    plain = node.script("")
    plain.write_text("exit 1\n")  # only a shell would run this
    found = [node.check(*each) for each in ([plain], ["/absent"], ["absent"], ["sh", "-c", "kill -KILL $$"])]
    assert [(each.status, each.message) for each in found] == [
        ("unknown", f"{plain} was not run: {plain}: Exec format error"),
        ("unknown", "/absent is not installed"),
        ("unknown", "absent is not installed"),
        ("unknown", "sh was ended by signal 9"),
    ]


@pytest.mark.parametrize(
    "way", ["file", "group", "folder", "link", "target", "path", "interpreter", "argument", "wrapped", "owner"]
)
def test_a_file_that_others_can_change_is_not_run(node, monkeypatch, way):
    shared, ran = node.folder / "shared", node.folder / "ran"
    shared.mkdir()
    shared.chmod(0o777)
    safe, exposed = node.script(f"touch {ran}"), node.script(f"touch {ran}", "shared/mine")
    (shared / "link").symlink_to(safe)
    (node.folder / "link").symlink_to(exposed)
    (shared / "sh").symlink_to("/bin/sh")
    monkeypatch.setenv("PATH", str(shared))
    if way in ("file", "group"):
        safe.chmod(0o757 if way == "file" else 0o775)
    if way == "interpreter":
        safe.write_text(f"#!{shared}/sh\ntouch {ran}\n")
    if way == "owner":
        if os.geteuid() != 0:
            pytest.skip("only root can give a file away")
        os.chown(safe, NOBODY, -1)
    command = {
        "folder": [exposed],
        "link": [shared / "link"],
        "target": [node.folder / "link"],
        "path": ["mine"],
        "argument": ["/bin/sh", "-e", exposed],
        "wrapped": ["/usr/bin/timeout", 5, exposed],
    }.get(way, [safe])
    verdict, culprit = node.check(*command), safe if way in ("file", "group", "owner") else shared
    assert (verdict.status, verdict.message) == ("unknown", f"{command[0]} was not run: others can change {culprit}")
    assert not ran.exists()


def test_a_missing_script_is_unknown_and_missing_data_are_the_commands_to_judge(node):
    for launcher in (["sh"], ["env", "A=1"]):
        assert node.check(*launcher, "/absent")[:2] == (
            "unknown",
            f"{launcher[0]} was not run: /absent: No such file or directory",
        )
    assert node.check("sh", "-ec", 'test -d "$0"', "/absent").status == "fault"
    assert node.check("timeout", 5, "test", "-d", "/absent").status == "fault"


def test_what_a_launcher_cannot_start_is_no_fault(node):
    scripts = {"no-interpreter": "#!/usr/bin/env absent\n", "windows": "#!/usr/bin/env sh\r\nexit 0\r\n"}
    for name, text in scripts.items():
        node.script("", name).write_bytes(text.encode())
    node.script("", "not-executable").chmod(0o644)
    commands = [
        *([node.folder / name] for name in scripts),
        ["env", "A=1", "absent"],
        ["timeout", "-s", "KILL", "1.5s", "absent", "/etc/passwd"],
        ["nice", node.folder / "not-executable"],
        ["sh", "-e", "absent.sh"],
        ["sh", "files/absent"],
    ]
    assert [node.check(*each).status for each in commands] == ["unknown"] * len(commands)
    assert node.check("env", "A=a/b.c", "timeout", "1.5s", node.script("exit 127")).status == "fault"


def test_a_program_on_the_path_that_env_sets_is_examined_too(node):
    node.script("true").chmod(0o777)
    verdict = node.check("env", f"PATH={node.folder}", "mine")
    assert verdict[:2] == ("unknown", f"env was not run: others can change {node.folder}/mine")


@pytest.mark.parametrize(("is_nodes_network", "status"), [(True, "fault"), (False, "unknown")])
def test_a_pod_runs_a_command_only_in_the_nodes_network(node, monkeypatch, is_nodes_network, status):
    monkeypatch.setattr(os.path, "samefile", lambda *__: is_nodes_network)
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    assert node.check("false").status == "fault"
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "set")
    assert node.check("false", "in a pod").status == status


def test_data_may_be_anyones_and_a_script_finds_no_program_of_others(node, monkeypatch):
    shared = node.folder / "shared"
    shared.mkdir()
    shared.chmod(0o777)
    planted = node.script("echo planted", "shared/basename")
    monkeypatch.setenv("PATH", str(shared))
    assert node.check(node.script('basename "$1"'), planted).message == "basename"
    assert node.check("basename", planted).message == "basename"


def test_a_config_that_others_can_change_runs_nothing(node, capfd):
    config = node.saved("true")
    assert program("check", "--root", node.root, "--config", config, "--npd", "Mine") == 0
    config.chmod(0o666)
    assert program("check", "--root", node.root, "--config", config, "--npd", "Mine") == 2
    assert capfd.readouterr().out.endswith(f"others can change {config}\n")
    installed = node.request("false")._replace(declared_in=str(config))
    assert inquire(installed, {}, read_only=True).checks["Mine"].status == "unknown"
    asked = {"site_checks": {"Mine": {"command": ["true"]}}}
    assert inquire(installed, asked, read_only=True).checks["Mine"].status == "pass"


def test_a_config_may_come_through_a_pipe(node):
    reading, writing = os.pipe()
    os.write(writing, node.saved("true").read_bytes())
    os.close(writing)
    assert program("check", "--root", node.root, "--config", f"/dev/fd/{reading}", "--npd", "Mine") == 0
    os.close(reading)


def test_a_command_that_hangs_is_ended_with_all_its_children(node):
    pids = node.folder / "pids"
    children = "".join(f"{each} sleep 300 & echo $! >>{pids}\n" for each in ("", "setsid", "timeout 300"))
    script = node.script(f"{children}echo $$ >>{pids}; exec sleep 300")
    verdict = node.check(script, timeout=1.5)
    assert (verdict.status, "within the timeout of 1.5 s" in verdict.message) == ("unknown", True)
    assert len(pids.read_text().split()) == 4
    wait_for(lambda: all(map(has_ended, pids.read_text().split())))


def test_a_child_that_is_left_behind_neither_delays_the_answer_nor_stays(node):
    verdict = node.check(node.script("yes >&2 & echo $!"))
    assert verdict.status == "pass"
    wait_for(lambda: has_ended(verdict.message))


def test_a_check_whose_child_is_stuck_is_not_started_again(node, monkeypatch):
    """A frozen process is in the state of one that waits for a dead file server: killed, and unable to die."""
    freezer = Path("/sys/fs/cgroup/freezer")
    if not os.access(freezer, os.W_OK):
        pytest.skip("needs root and the freezer of cgroup version 1")
    monkeypatch.setattr(site_commands, "SECONDS_TO_DIE", 0.1)
    group, starts = freezer / f"rackwise-site-test-{os.getpid()}", node.folder / "starts"
    script = node.script(
        f'echo >>{starts}; [ "$1" ] || exit 0\n'
        f'sleep 300 & until [ "$(cat /proc/$!/comm)" = sleep ]; do :; done; echo $! >{group}/cgroup.procs\n'
        f"echo FROZEN >{group}/freezer.state; until grep -q FROZEN {group}/freezer.state; do :; done"
    )
    group.mkdir()
    try:
        node.check(script, "freeze")
        both = {name: {"command": [str(script)]} for name in ("Mine", "Other")}
        checks = refresh(CheckRequest(node.root, {"site_checks": both})).checks
        assert (checks["Mine"].status, "is stuck" in checks["Mine"].message) == ("unknown", True)
        assert (checks["Other"].status, starts.read_text()) == ("pass", "\n\n")
    finally:
        (group / "freezer.state").write_text("THAWED")
        for pid in (group / "cgroup.procs").read_text().split():
            os.kill(int(pid), signal.SIGKILL)
        wait_for(lambda: not (group / "cgroup.procs").read_text())
        group.rmdir()
    assert node.check(script).status == "pass"


def test_a_program_on_a_file_system_that_hangs_does_not_hold_the_round(node, monkeypatch):
    mended = threading.Event()
    monkeypatch.setattr(site_commands, "_locate", lambda *__: mended.wait() and None)
    monkeypatch.setattr(site_runs, "SECONDS_TO_DIE", 0)
    verdict = node.check("/nfs/check", timeout=0.1)
    mended.set()
    assert (verdict.status, "is unresponsive" in verdict.message) == ("unknown", True)


def test_a_command_is_not_started_once_the_round_has_given_up_on_it(node, monkeypatch):
    """Nobody would be left to end it."""
    clock, ran = [0], node.folder / "ran"
    monkeypatch.setattr(site_commands, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(site_commands, "_interpreter", lambda __: clock.insert(0, 600))  # a slow file server
    result = site_commands.run_site_command("Mine", ["touch", str(ran)], 20, None)
    assert (result.status, ran.exists()) == ("unresponsive", False)


def test_a_known_fault_stays_until_a_good_reading_or_another_command(node):
    script = node.script("echo gone; exit 1")
    assert node.check(script).status == "fault"
    script.unlink()
    assert node.check(script, timeout=5, mode="enforcing").message == "gone (no good reading since)"
    assert node.check(script, "other").status == "unknown"
    assert node.check(node.script("exit 1")).status == "fault"
    assert node.check(node.script("exit 0")).status == "pass"


def test_modes_and_silences(node):
    ran = node.folder / "ran"
    assert (node.check("touch", ran, mode=False).status, ran.exists()) == ("skipped", False)
    assert node.check("false").mode == "report-only"
    assert node.check("false", mode="enforcing").is_enforced_fault
    node.config = {"checks": {"Mine": "enforcing"}}
    assert node.check("false", mode="off").is_enforced_fault
    node.config["silences"] = [{"check": "Mine", "reason": "known", "until": "2999-01-01"}]
    assert node.check("false").status == "warn"


def test_a_fault_reaches_every_output_as_text_and_ends_with_its_check(node, capfd):
    metrics, events = node.folder / "m.prom", node.folder / "events"
    node.config = {"outputs": {"textfile": str(metrics), "events": str(events)}}
    config = node.saved(node.script("""echo '95% "{{ 7*7 }}"'; exit 1"""), mode="enforcing")
    check = ("check", "--root", node.root, "--config", config, "--state-dir", node.folder / "state", "--npd", "Mine")
    assert program(*check) == 1
    assert capfd.readouterr().out == '[inspect] 95 percent "{{ 7*7 }}"\n'
    assert 'rackwise_health_fault{check="Mine",mode="enforcing",action="inspect"} 1\n' in metrics.read_text()
    config.write_text(json.dumps(node.config))
    assert (program(*check), program(*check, "--if-declared")) == (2, 0)
    assert "Mine" not in metrics.read_text()
    mine = [each for each in map(json.loads, events.read_text().splitlines()) if each["checkName"] == "Mine"]
    assert [(each["isFatal"], each["isHealthy"]) for each in mine] == [(True, False), (False, True)]


def test_npd_waits_for_the_slowest_command():
    site = {"Slow": {"command": ["x"], "timeout": 300, "mode": "enforcing"}, "Quiet": {"command": ["x"]}}
    monitors = monitors_of(read_config({"site_checks": site}, "config"))
    assert (monitors.conditions.keys() & site.keys(), monitors.timeout > 300) == ({"Slow"}, True)


def test_a_capture_keeps_the_answer_and_its_replay_runs_nothing(node):
    script, ran, saved = node.script("echo gone; echo private; exit 1"), node.folder / "ran", node.folder / "capture"
    assert program("capture", "--root", node.root, "--config", node.saved(script, "hunter2"), saved) == 0
    manifest = (saved / "commands/manifest.json").read_text()
    assert ("hunter2" in manifest, "private" in manifest) == (False, False)
    site = {name: {"command": ["touch", str(ran)]} for name in ("Mine", "Other")}
    checks = refresh(CheckRequest(str(saved), {"site_checks": site})).checks
    assert (checks["Mine"][:2], checks["Other"].status, ran.exists()) == (("fault", "gone"), "unknown", False)


def test_under_a_root_made_by_hand_a_command_runs_unless_it_has_an_answer(tmp_path):
    site = {name: {"command": ["echo", "ran"]} for name in ("Mine", "Other")}

    def messages():
        return [refresh(CheckRequest(str(tmp_path), {"site_checks": site})).checks[name].message for name in site]

    assert messages() == ["ran", "ran"]
    (tmp_path / "commands").mkdir()
    assert messages() == ["ran", "ran"]
    calls = [{"argv": ["site-check", "Mine"], "stdout": "recorded"}]
    (tmp_path / "commands/manifest.json").write_text(json.dumps({"format": 1, "calls": calls}))
    assert messages() == ["recorded", "ran"]


@pytest.mark.parametrize(
    ("site", "said"),
    [
        *(({name: {"command": ["x"]}}, "is taken by") for name in ("GpuEcc", "gpuecc", "Ready", "Unreachable")),
        ({"XfsShutdown": {"command": ["x"]}}, "taken by one of Node Problem Detector"),
        *(({name: {"command": ["x"]}}, "a name like") for name in ("a b", "a,b", "../a", "a_", "é", "a" * 64, "", 7)),
        ({"A": {}}, "A.command is missing"),
        ({"A": {"command": "test -d /a"}}, "no shell"),
        ({"A": {"command": []}}, "a list of the program"),
        ({"A": {"command": ["test -d /a"]}}, "without its arguments"),
        ({"A": {"command": ["bin/x"]}}, "an absolute path"),
        ({"A": {"command": ["x", True]}}, r"command\[1\]: .*quote it"),
        ({"A": {"command": ["x", "a\0"]}}, r"command\[1\]"),
        ({"A": {"command": ["x"], "protocol": "nrpe"}}, "one of exit, nagios, npd"),
        ({"A": {"command": ["x"], "timeout": 0}}, "A.timeout"),
        ({"A": {"command": ["x"], "mode": "on"}}, "A.mode"),
        ({"A": {"command": ["x"], "shell": True}}, "unknown key 'shell'"),
        (["A"], "a mapping"),
    ],
)
def test_a_bad_declaration_is_refused(site, said):
    with pytest.raises(RackwiseError, match=rf"config\.site_checks.*{said}"):
        read_config({"site_checks": site}, "config")
