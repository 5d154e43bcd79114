"""The throwaway slurmctld, played by a script."""

import os
import select
import signal
import tempfile
from types import SimpleNamespace

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm.config import read_config
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm.rehearsal import rehearse
from support.faults import Child
from support.node import install_tool


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, for a network namespace")
def test_it_works_in_private_and_ends_with_a_killed_module(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    os.mkfifo(tmp_path / "life")
    install_tool(tmp_path, "slurmctld", f"exec >{tmp_path}/life; stat -c %a .; exec sleep 120")
    (tmp_path / "slurm.conf").write_text("NodeName=a\n")
    config = read_config(str(tmp_path / "slurm.conf"))
    controller = SimpleNamespace(config=config, daemon=str(tmp_path / "slurmctld"), timeout=600)
    module = Child(lambda: (os.umask(0), rehearse(controller, {}, None, ["a"])))
    with open(tmp_path / "life") as life:
        assert life.readline() == "700\n"
        os.kill(module.pid, signal.SIGKILL)
        module.result()
        assert select.select([life], [], [], 60)[0]
        assert life.read() == ""
