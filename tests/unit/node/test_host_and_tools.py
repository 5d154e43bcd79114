import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.tools import LiveTools, ToolResult
from support.node import install_tool


@pytest.fixture
def tool(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda script, name="vendor-tool": install_tool(tmp_path, name, script)


def test_a_tool_gets_the_c_locale_and_no_shell(tool, monkeypatch):
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    tool('echo "$LC_ALL $1"; echo trouble >&2; exit 3')
    result = LiveTools(20).run(["vendor-tool", "$HOME; id"])
    assert (result.status, result.exit_code, result.stdout, result.stderr) == (
        "failed",
        3,
        "C $HOME; id\n",
        "trouble\n",
    )


def test_a_tool_that_hangs_is_killed_and_not_started_again(tool, tmp_path):
    tool(f"echo $$ >> {tmp_path}/starts; exec sleep 600")
    tools = LiveTools(1)
    assert [tools.run(["vendor-tool", each]).status for each in ("-a", "-b")] == ["unresponsive"] * 2
    assert len((tmp_path / "starts").read_text().split()) == 1


def test_a_child_that_keeps_the_output_open_does_not_hold_us(tool):
    tool("setsid sleep 600 & echo $!")
    result = LiveTools(500).run(["vendor-tool"])
    os.kill(int(result.stdout), signal.SIGKILL)
    assert result.status == "ok"


def test_endless_output_is_cut_off(tool):
    tool("exec yes")
    assert LiveTools(60).run(["vendor-tool"]).status == "garbled"


def test_a_tool_that_survived_its_kill_is_not_started_by_a_later_run(tool, tmp_path):
    """A frozen process is in the state of one inside a hung driver: killed, and unable to die."""
    freezer = Path("/sys/fs/cgroup/freezer")
    if not os.access(freezer, os.W_OK):
        pytest.skip("needs root and the freezer of cgroup version 1")
    tool('[ "$1" ] && { echo ready; read -r line; }; exit 0', "frozen-tool")
    group = freezer / f"rackwise-test-{os.getpid()}"
    group.mkdir()
    with subprocess.Popen([tmp_path / "frozen-tool", "wait"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as stuck:
        try:
            stuck.stdout.readline()
            assert LiveTools(20).run(["frozen-tool"]).status == "ok"
            (group / "cgroup.procs").write_text(str(stuck.pid))
            (group / "freezer.state").write_text("FROZEN")
            while (group / "freezer.state").read_text().strip() != "FROZEN":
                time.sleep(0.01)
            stuck.kill()
            assert LiveTools(1).run(["frozen-tool"]) == ToolResult("unresponsive", survived_kill=True)
        finally:
            (group / "freezer.state").write_text("THAWED")
            stuck.kill()
            stuck.wait()
            group.rmdir()
    assert LiveTools(20).run(["frozen-tool"]).status == "ok"


def test_a_root_with_commands_runs_nothing(tool, tmp_path):
    tool(f"touch {tmp_path}/ran")
    (tmp_path / "commands").mkdir()
    install_tool(tmp_path / "commands", "vendor-tool", f"touch {tmp_path}/ran")
    assert Host(str(tmp_path)).run("vendor-tool").status == "unknown"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "line 1"), ('{"format": 2, "calls": []}', "format 2"), ('{"format": 1, "calls": [{"argv": "x"}]}', "argv")],
)
def test_a_bad_manifest_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "commands").mkdir()
    (tmp_path / "commands/manifest.json").write_text(text)
    with pytest.raises(RackwiseError, match=f"manifest.json.*{cause}"):
        Host(str(tmp_path))


def test_no_link_leads_out_of_the_root(tmp_path):
    root = tmp_path / "root"
    (root / "etc").mkdir(parents=True)
    (root / "etc/passwd").write_text("inside")
    (root / "absolute").symlink_to("/etc/passwd")
    (root / "climbing").symlink_to("../" * 20 + "etc/passwd")
    (root / "spelt-out").symlink_to(root / "etc/passwd")
    assert [Host(str(root)).line(name) for name in ("absolute", "climbing", "spelt-out")] == ["inside"] * 3


def test_files_that_cannot_be_read_are_named(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "binary").write_bytes(b"\xff\xfe")
    os.mkfifo(tmp_path / "pipe")
    host = Host(str(tmp_path))
    assert [host.line(name) for name in ("missing", "folder", "loop", "binary", "pipe")] == [None] * 5
    problems = [warning.removeprefix(f"{tmp_path}/").split(" (")[0] for warning in host.warnings]
    assert problems == ["missing: missing", "folder: unreadable", "loop: unreadable", "binary: garbled"]
