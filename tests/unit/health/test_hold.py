"""What counts towards a hold in Slurm. Real controllers are in tests/slurm/test_health.py."""

import json

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._ansible.node_visit import _answer
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.cache import CheckRequest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.journal import JOURNAL_FILE, keep_journal
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.drain_rules import (
    SlurmNode,
    decide,
    reason_for,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.hold import HoldCount
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.refresh import refresh
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.state import NodeState
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.health.role import output_sections
from support.engine import PretendRun
from support.node import model
from support.reports import PASS, fault, report

IDLE = SlurmNode(("IDLE",))
HELD = SlurmNode(("IDLE", "DRAIN"), "rackwise held: GpuEcc [2 separate faults, so resume it by hand.]")


def worn(folder, node, *verdicts):
    for verdict in verdicts:
        keep_journal(NodeState(str(folder), read_only=False), report(GpuEcc=verdict))
    count = HoldCount(str(folder), 2)
    count.see(node)
    return count.worn()


def test_only_enforced_faults_count(tmp_path):
    assert worn(tmp_path, IDLE, *[fault(mode="report-only"), PASS] * 2, fault(), PASS) == {}
    assert worn(tmp_path, IDLE, fault(mode="report-only"), fault()) == {"GpuEcc": 2}


def test_only_a_resume_clears_the_count_and_a_fault_just_after_it_counts(tmp_path):
    assert worn(tmp_path, HELD, *[fault(), PASS] * 2) == {"GpuEcc": 2}
    assert worn(tmp_path, HELD._replace(reason="new board")) == {"GpuEcc": 2}
    assert worn(tmp_path, IDLE, fault(), PASS) == {}
    assert worn(tmp_path, IDLE, fault(), PASS) == {"GpuEcc": 2}


def test_the_count_starts_again_with_a_lost_journal(tmp_path):
    worn(tmp_path, HELD, *[fault(), PASS] * 3)
    worn(tmp_path, IDLE)
    (tmp_path / JOURNAL_FILE).write_text("{")
    assert worn(tmp_path, IDLE, *[fault(), PASS] * 2) == {"GpuEcc": 2}


def test_it_says_so_if_it_cannot_count():
    assert HoldCount(None, 2).problems == ["hold_after counts no faults without a state folder"]
    assert HoldCount(None, 0).problems == []


@pytest.mark.parametrize("state", ["IDLE", "DOWN"])
def test_a_drain_becomes_a_hold_though_the_fault_has_gone_meanwhile(state):
    verdicts, states = {"GpuBus": PASS, "GpuEcc": PASS}, (state, "DRAIN")
    decision = decide(verdicts, SlurmNode(states, "rackwise: GpuBus,GpuEcc [broken]"), {"GpuEcc": 3})
    reason = reason_for(decision.checks, verdicts, held_after=decision.held_after)
    assert reason == "rackwise held: GpuEcc,GpuBus [3 separate faults, so resume it by hand.]"
    assert decide(verdicts, SlurmNode(states, f"{reason} : reboot complete")).step == "leave"
    assert decide(verdicts, IDLE, {"GpuEcc": 3}).step == "leave"


def test_only_a_config_that_uses_it_names_it(tmp_path):
    run = PretendRun(tmp_path, {"a": {}, "b": {"health_slurm_hold_after": 3}})
    sections = [output_sections(run.task(host).variables)["slurm"] for host in "ab"]
    assert sections == [{"drain": False, "max_drained_percent": 10}, {**sections[0], "hold_after": 3}]


def test_the_journal_outlasts_a_boot_and_comes_with_a_cached_round(tmp_path, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_arguments: None)
    root, folder = model("h100").write(tmp_path / "root"), str(tmp_path / "state")
    for count in (8, 9, 9, 8):
        config = {"expect": {"gpu": {"count": count}}}
        last = refresh(CheckRequest(str(root), config, state_dir=folder, max_age=0))
        if count == 9:
            (root / "proc/sys/kernel/random/boot_id").write_text(f"after {last.time}")
    (tmp_path / "health.json").write_text(json.dumps(config))
    arguments = {"root": str(root), "config": str(tmp_path / "health.json"), "state_dir": folder}
    answer = _answer("health_info", arguments, check_mode=False)
    assert answer["time"] == last.time
    assert [each["end"] for each in answer["journal"]["faults"] if each["check"] == "GpuCount"] == [last.time]
    capture = str(model("cpu").write(tmp_path / "capture"))
    assert "journal" not in _answer("health_info", {**arguments, "root": capture}, check_mode=True)
