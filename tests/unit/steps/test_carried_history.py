"""On a node without the checks installed, a fault from the kernel's log outlasts the log."""

import json
import shutil

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.health import record_health
from support.engine import PretendRun
from support.logs import logging, xid

from examples.simulated_fleet.kernel import UPTIME

DOUBLE_BIT_ERROR = xid(48)
AMD = "amdgpu 0000:05:00.0: amdgpu: "


class Node:
    def __init__(self, folder):
        self.folder, self.path, self.rounds = folder, folder / "state/hosts/n/health.json", 0

    def check(self, *logged, boot_id="first", name="GpuXid", **variables):
        """The ring holds only these lines."""
        self.rounds += 1
        machine = logging(*logged or ["eth0: renamed"], at=UPTIME + 1000 * self.rounds - 100)
        machine.put("proc", uptime=f"{UPTIME + 1000 * self.rounds} 0")
        machine.put("proc/sys/kernel/random", boot_id=boot_id)
        shutil.rmtree(self.folder / "root", ignore_errors=True)
        self.run = PretendRun(self.folder, {"n": {"root": str(machine.write(self.folder / "root")), **variables}})
        self.run.on_each(record_health)
        self.record = json.loads(self.path.read_text())
        return self.record["checks"][name]["status"]


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (DOUBLE_BIT_ERROR, "GpuXid"),
        (
            "pcieport 0000:10:01.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer",
            "NodeHasPcieErrors",
        ),
    ],
)
def test_the_fault_lasts_until_the_next_boot(node, line, name):
    assert [node.check(*logged, name=name) for logged in ([line], [], [xid(13)], [])] == ["fault"] * 4
    assert node.check(boot_id="second", name=name) == "pass"
    assert "history" not in node.record


def test_a_reset_in_the_log_ends_it(node):
    assert node.check(AMD + "uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!") == "fault"
    assert node.check() == "fault"
    assert node.check(AMD + "GPU reset(1) succeeded!") == node.check() == "warn"


@pytest.mark.parametrize(
    ("variables", "status"),
    [
        ({"health_checks": {"GpuXid": {"xids": {48: "pass"}}}}, "pass"),
        ({"health_silences": [{"check": "GpuXid", "reason": "known", "until": "2099-01-01"}]}, "warn"),
        ({"health_checks": {"GpuXid": "enforcing"}}, "fault"),
    ],
)
def test_other_criteria_judge_it_as_if_it_were_still_in_the_log(node, variables, status):
    assert (node.check(DOUBLE_BIT_ERROR), node.check(**variables)) == ("fault", status)


@pytest.mark.parametrize("damage", [lambda text: text[:-8], lambda text: text[::-1], lambda __: "\N{SNOWMAN}"])
def test_a_damaged_history_is_named_and_not_used(node, damage):
    node.check(DOUBLE_BIT_ERROR)
    node.path.write_text(json.dumps({**node.record, "history": damage(node.record["history"])}))
    assert node.check() == "pass"
    assert "damaged" in node.run.warnings[0]
