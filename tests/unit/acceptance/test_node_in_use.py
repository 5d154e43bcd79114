"""Whether a node's devices are in use, on synthetic machines."""

import os
import shutil

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.load.usage import COMPUTE_APPS, why_busy
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.tools import ToolResult
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.site_accelerators import read_site_accelerators
from support.node import model
from unit.node.test_site_accelerators import ACME, with_cards

from examples.simulated_fleet.machine import Machine


def add_process(root, pid, name, holds=None, parent=1, title=""):
    folder = root / f"proc/{pid}"
    (folder / "fd").mkdir(parents=True)
    (folder / "stat").write_text(f"{pid} ({name[:15]}) S {parent} {pid} {pid} 0 -1\n")
    (folder / "cmdline").write_text(f"{title or name}\0")
    (folder / "fd/3").symlink_to(holds or "/dev/null")


def busy(root, ours=()):
    return why_busy(Host(str(root)), ours)


def h100(root, *apps, **outcome):
    machine = model("h100")
    machine.answer(COMPUTE_APPS, *apps, **outcome)
    return machine.write(root)


@pytest.mark.parametrize("name", ["h100", "mi300x", "cpu"])
def test_a_simulated_machine_is_idle(tmp_path, name):
    assert busy(model(name).write(tmp_path)) is None


@pytest.mark.parametrize("device", ["nvidia3", "nvidia-uvm", "kfd", "infiniband/uverbs2", "accel/accel0", "rbln0"])
def test_a_holder_counts_unless_it_is_a_daemon_or_ours(tmp_path, device):
    add_process(tmp_path, 10, "nvidia-persistenced", f"/dev/{device}")
    add_process(tmp_path, 20, "python3")
    add_process(tmp_path, 21, "sh", parent=20)
    add_process(tmp_path, 22, "a) (b", f"/dev/{device}", parent=21)
    assert busy(tmp_path) == f"process 22 ('a) (b') holds /dev/{device}"
    assert busy(tmp_path, ours=[20]) is None


def test_nvidia_smi_tells_a_monitor_from_a_job(tmp_path):
    for name, apps, expected in (("idle", "", None), ("used", "30\n30\n", "process 30 ('agent') is using a GPU")):
        root = h100(tmp_path / name, apps)
        add_process(root, 30, "agent", "/dev/nvidia0")
        assert busy(root) == expected


def test_dcgms_diagnostic_is_ours_only_while_we_run_something(tmp_path):
    add_process(h100(tmp_path, "40\n"), 40, "nvvs", "/dev/nvidia-uvm")
    assert (busy(tmp_path), busy(tmp_path, ours=[20])) == ("process 40 ('nvvs') is using a GPU", None)


def test_amds_driver_lists_its_users(tmp_path):
    (model("mi300x").write(tmp_path) / "sys/class/kfd/kfd/proc/77").mkdir(parents=True)
    assert busy(tmp_path) == "process 77 is using a GPU"


def test_a_slurm_step_counts_only_with_a_job(tmp_path):
    add_process(tmp_path, 5, "slurmstepd", title="/usr/sbin/slurmstepd\0infinity")
    assert busy(tmp_path) is None
    for pid, step in ((6, "extern"), (7, "batch")):
        add_process(tmp_path, pid, "slurmstepd", title=f"slurmstepd: [812.{step}]")
    assert busy(tmp_path) == "Slurm job 812 is running"


def test_a_tool_that_hangs_leaves_doubt(tmp_path):
    assert busy(h100(tmp_path, timed_out=True)).endswith("are in use: nvidia-smi is unresponsive")


class NoTools:
    def run(self, argv):
        return ToolResult("absent")


def test_a_card_that_the_site_names_is_a_device(tmp_path):
    machine, site = with_cards("1f9d:1234"), read_site_accelerators([ACME], "site")
    shutil.rmtree(machine.write(tmp_path) / "commands")

    def said(*named):
        return why_busy(Host(str(tmp_path), tools=NoTools()), (), named)

    assert (said(), said(*site).startswith("it can't be told")) == (None, True)
    (tmp_path / "sys/dev/char").mkdir(parents=True)
    card = (tmp_path / "sys/bus/pci/devices/0000:01:00.0").resolve()
    for number, folder in (("240:0", card / "acme/rocket0"), ("1:3", tmp_path / "sys/devices/virtual/mem/null")):
        folder.mkdir(parents=True)
        (folder / "uevent").write_text(f"MAJOR=240\nDEVNAME={folder.name}\n")
        (tmp_path / "sys/dev/char" / number).symlink_to(folder)
    add_process(tmp_path, 1, "systemd", parent=0)
    assert said(*site) is None
    add_process(tmp_path, 70, "train", holds="/dev/rocket0")
    assert (said(), said(*site)) == (None, "process 70 ('train') holds /dev/rocket0")


@pytest.mark.parametrize("name", ["h100", "cpu", None], ids=["GPUs", "only RDMA", "plain"])
def test_hidden_processes_leave_doubt_only_where_there_are_devices(tmp_path, monkeypatch, name):
    def doubts(words):
        said = why_busy(Host(str(tmp_path), tools=NoTools()))
        return said is None if name is None else said.startswith("it can't be told") and words in said

    shutil.rmtree((model(name) if name else Machine()).write(tmp_path) / "commands")
    assert doubts("does not show other users' processes")
    add_process(tmp_path, 1, "systemd", parent=0)
    assert why_busy(Host(str(tmp_path), tools=NoTools())) is None
    with monkeypatch.context() as patch:
        listdir = os.listdir

        def refusing(path):
            if path.endswith("/fd"):
                raise PermissionError
            return listdir(path)

        patch.setattr(os, "listdir", refusing)
        assert doubts("the open files of process 1 ('systemd') can't be read")
    (tmp_path / "proc/1/ns").mkdir()
    (tmp_path / "proc/1/ns/pid").symlink_to("pid:[4026532999]")
    assert doubts("only the processes of a container")
