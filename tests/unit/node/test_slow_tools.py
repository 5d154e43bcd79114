"""A tool that is merely slow, and one that is stuck in the kernel."""

import json
import os
import threading
from pathlib import Path

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.recorded_tools import (
    RecordedTools,
    manifest_text,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.tools import LiveTools, ToolResult
from support.gpus import NVLINK, having, statuses, verdict
from support.node import NVIDIA_XML, install_tool, model

CAPABILITIES = ("nvidia-smi", "--query-gpu=pci.bus_id,compute_cap", "--format=csv,noheader")


@pytest.fixture
def freezing_tool(tmp_path):
    """A tool that freezes, and so can't die, like one inside a driver. Gives its tools' PATH, and what thaws it."""
    group = Path(f"/sys/fs/cgroup/freezer/rackwise-slow-{os.getpid()}")
    if not os.access(group.parent, os.W_OK):
        pytest.skip("needs root and the freezer of cgroup version 1")
    group.mkdir()
    state = group / "freezer.state"
    state.write_text("FROZEN")
    install_tool(tmp_path, "held-tool", f"echo $$ >{group}/cgroup.procs; sleep 600")
    yield {"PATH": str(tmp_path)}, lambda: state.write_text("THAWED")
    state.write_text("THAWED")
    while (group / "cgroup.procs").read_text():
        pass
    group.rmdir()


def test_a_tool_that_dies_when_killed_was_only_slow(tmp_path):
    install_tool(tmp_path, "slow-tool", "sleep 600")
    result = LiveTools(0.5, {"PATH": str(tmp_path)}).run(["slow-tool"])
    assert result == ToolResult("unresponsive", timeout=0.5)
    assert "timeout of 0.5 s" in result.problem()


def test_a_tool_that_survives_its_kill_is_stuck(freezing_tool):
    environment, __ = freezing_tool
    assert LiveTools(4, environment).run(["held-tool"]).survived_kill


def test_a_tool_has_some_time_to_die(freezing_tool):
    environment, thaw = freezing_tool
    threading.Timer(5, thaw).start()
    assert LiveTools(4, environment).run(["held-tool"]) == ToolResult("unresponsive", timeout=4)


def test_a_tool_that_the_round_had_no_time_for_is_not_stuck():
    result = LiveTools(20, budget=0).run(["true"])
    assert not result.survived_kill
    assert result.problem().startswith("was not run")


def test_a_capture_keeps_the_difference(tmp_path):
    answers = {
        ("slow",): ToolResult("unresponsive", timeout=20),
        ("stuck",): ToolResult("unresponsive", None, "", "", 20, True),
    }
    (tmp_path / "manifest.json").write_text(manifest_text(answers))
    assert {argv: RecordedTools(str(tmp_path)).run(argv) for argv in answers} == answers


@pytest.mark.parametrize("timeout", ["20", True, -1, 10**400])
def test_a_recorded_timeout_is_a_number_of_seconds(tmp_path, timeout):
    calls = [{"argv": ["tool"], "timed_out": True, "timeout": timeout}]
    (tmp_path / "manifest.json").write_text(json.dumps({"format": 1, "calls": calls}))
    with pytest.raises(RackwiseError, match="'timeout'"):
        RecordedTools(str(tmp_path))


@pytest.mark.parametrize("argv", [NVIDIA_XML, CAPABILITIES, NVLINK])
@pytest.mark.parametrize("recorded", [{}, {"timeout": 20}])
def test_a_slow_nvidia_smi_is_no_fault_and_names_the_cures(argv, recorded):
    machine = model("h100")
    machine.answer(argv, timed_out=True, **recorded)
    found = verdict("GpuDriver", machine)
    assert found.status == "unknown"
    assert "timeout" in found.message
    assert "persistence mode" in found.message
    assert having("fault", statuses(machine, count=8, nvlinks=18)) == set()
