"""The labeler's passes, on a made-up clock."""

import os
import shutil
from datetime import datetime

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features.log import Log
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features.service import Labeler, serve
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features.settings import LabelerSettings
from ansible_collections.rackwise.fleet.plugins.module_utils._node.labels.options import LabelOptions
from support.node import NVIDIA_XML, OURS, install_tool, model, remove

START = 1_800_000_000
MEMORY = "nvidia.com/gpu.memory"


class Node:
    def __init__(self, folder):
        self.folder, self.root, self.file = folder, folder / "root", folder / "labels"

    def become(self, machine):
        shutil.rmtree(self.root, ignore_errors=True)
        machine.write(self.root)

    def labeler(self, sets=("rbln", "nvidia", "amd", "nfd", "rackwise"), **settings):
        return Labeler(LabelerSettings(str(self.file), LabelOptions(sets), str(self.root), **settings))

    def oneshot(self, seconds, **settings):
        self.labeler(**settings).publish(START + seconds, seconds)
        return self.seen_by_nfd(seconds)

    def seen_by_nfd(self, seconds):
        labels, is_live = {}, True
        for key, __, value in (line.partition("=") for line in self.file.read_text().splitlines()):
            if key == "# +expiry-time":
                is_live = datetime.fromisoformat(value).timestamp() > START + seconds
            elif is_live and not key.startswith("#"):
                labels[key] = value
        return labels


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path)


def hung(machine):
    machine.answer(NVIDIA_XML, timed_out=True)
    return machine


@pytest.mark.parametrize("expires", [True, False])
def test_a_failed_tool_keeps_its_labels_for_their_own_hour_across_restarts(node, expires):
    node.become(model("gb200"))
    healthy = node.oneshot(0, expires=expires)
    node.become(hung(model("gb200")))
    assert node.oneshot(0, expires=expires) == node.oneshot(3599, expires=expires) == healthy
    assert ("# +" in node.file.read_text()) == expires
    late = node.oneshot(3600, expires=expires)
    assert (MEMORY in healthy, MEMORY in late, late[f"{OURS}gpu.on-bus"]) == (True, False, "4")


@pytest.mark.parametrize("name", ["h100", "mi300x", "atom"])
@pytest.mark.parametrize("part", ["sys/bus/pci", "proc/cpuinfo", "kfd"])
def test_an_unreadable_source_changes_no_label(node, name, part):
    machine = model(name)
    node.become(machine)
    healthy = node.oneshot(0)
    remove(machine, part)
    node.become(machine)
    assert node.oneshot(60) == healthy


def test_gone_hardware_and_sets_that_are_off_lose_their_labels_at_once(node):
    node.become(model("gb200"))
    node.oneshot(0)
    node.become(hung(model("gb200")))
    assert all(key.startswith(OURS) for key in node.oneshot(1, sets=("rackwise",)))
    node.become(model("gb200"))
    node.oneshot(2)
    node.become(hung(model("cpu")))
    assert not [key for key in node.oneshot(3) if "nvidia" in key]


def test_labels_outlive_the_longest_interval(node):
    node.become(model("atom"))
    assert node.oneshot(0, interval=3600) == node.seen_by_nfd(3700) != {}


@pytest.fixture
def tool_runs(node, monkeypatch):
    """Gives the seconds at which a live nvidia-smi ran, out of those at which the labeler looked."""
    machine = model("gb200")
    node.become(machine)
    shutil.rmtree(node.root / "commands")
    (node.folder / "xml").write_text(machine.calls[NVIDIA_XML]["stdout"])
    install_tool(node.folder, "nvidia-smi", f'cd {node.folder}; [ "$1" = -q ] || exit 0; touch ran; cat xml')
    monkeypatch.setenv("PATH", f"{node.folder}:{os.environ['PATH']}")
    labeler = node.labeler()

    def ran(seconds):
        (node.folder / "ran").unlink(missing_ok=True)
        labeler.publish(START + seconds, seconds)
        return (node.folder / "ran").exists()

    return lambda *times: list(filter(ran, times))


def test_tools_run_for_a_new_driver_or_mig_instance_and_else_rarely(node, tool_runs):
    assert tool_runs(0, 60, 840, 900, 960) == [0, 900]
    (node.root / "sys/module/nvidia/version").write_text("999.1.2\n")
    assert tool_runs(1020, 1080) == [1020]
    (node.root / "proc/driver/nvidia/capabilities/gpu0/mig/gi1/ci0").mkdir(parents=True)
    assert tool_runs(1140, 1200) == [1140]
    assert MEMORY in node.seen_by_nfd(1200)


def test_a_clique_that_forms_after_boot_is_seen(node, tool_runs):
    settled = (node.folder / "xml").read_text()
    (node.folder / "xml").write_text(settled.replace("Completed", "In Progress"))
    assert tool_runs(0, 60, 120, 180) == [0, 60, 120]
    assert "nvidia.com/gpu.clique" not in node.seen_by_nfd(180)
    (node.folder / "xml").write_text(settled)
    assert tool_runs(240, 480) == [240]
    assert node.seen_by_nfd(480)["nvidia.com/gpu.clique"].endswith(".32766")


def test_the_service_ends_for_a_restart_when_it_keeps_failing_to_write(node, monkeypatch):
    node.become(model("cpu"))
    node.file = node.folder / "gone/labels"
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    monkeypatch.setattr("signal.signal", lambda *_arguments: None)
    assert serve(node.labeler(), Log("error", as_json=False), oneshot=False) == 1
    assert pauses == [60] * 4
