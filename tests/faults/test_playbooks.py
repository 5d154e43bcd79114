"""Faults and credentials through real ansible-playbook."""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from support.faults import in_child
from support.node import NVIDIA_XML, model
from support.playbooks import Fleet

SECRET = "hunter2"


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)


def waiting_for(folder):
    """How many processes wait for the lock on this folder."""
    return len(re.findall(rf"-> FLOCK .*:{folder.stat().st_ino} ", Path("/proc/locks").read_text()))


def test_overlapping_runs_take_turns(tmp_path):
    state, fleets = State(str(tmp_path / "state")), [Fleet(tmp_path / name) for name in "ab"]
    for size, fleet in zip((2, 4), fleets, strict=True):
        fleet.folder.mkdir()
        fleet.variables["rackwise_state_dir"] = state.folder
        fleet.hosts = {f"n{number}": {"rackwise_domain": f"d{number // size}"} for number in range(2 * size)}
    with ThreadPoolExecutor() as threads:
        with state.locked():  # so that both are at their work when it is let go
            runs = [threads.submit(fleet.run, "topology") for fleet in fleets]
            while waiting_for(Path(state.folder)) < 2 and not any(run.done() for run in runs):
                time.sleep(0.05)
            assert os.listdir(state.folder) == []
        assert [run.result().code for run in runs] == [0, 0]

    placements = state.read("placements.json")["placements"]
    last = next(fleet for fleet in fleets if fleet.hosts.keys() == placements.keys())
    assert set(last.run("topology").changed.values()) == {0}


def test_reports_are_private_and_a_failed_probe_keeps_its_labels(fleet):
    fleet.add("a", "gb200", rackwise_features_enabled=True)
    in_child(lambda: (os.umask(0), fleet.run("site").code))
    modes = {path.name: path.stat().st_mode & 0o777 for path in (fleet.state, *fleet.state.rglob("*"))}
    assert modes["report.html"] == 0o600
    assert [name for name, mode in modes.items() if mode & 0o077] == ["topology.conf"]

    healthy, hung = fleet.labels("a", "00-rackwise-node"), model("gb200")
    hung.answer(NVIDIA_XML, timed_out=True)
    (fleet.root("a") / "commands").rename(fleet.folder / "healthy")
    (hung.write(fleet.folder / "hung") / "commands").rename(fleet.root("a") / "commands")
    fleet.run("label")
    assert "# kept-until=" in (fleet.features("a") / "00-rackwise-node").read_text()
    assert fleet.labels("a", "00-rackwise-node").keys() == healthy.keys()


def test_no_credential_reaches_the_log_or_a_diff(fleet):
    npd = {
        "rackwise_health_npd_mode": "install",
        "rackwise_health_npd_archive": f"http://me:{SECRET}@127.0.0.1:1/npd.tar.gz?token={SECRET}",
        "rackwise_health_npd_checksum": "sha256:" + "0" * 64,
        "rackwise_health_checks": {"GpuXid": "enforcing"},
    }
    fleet.add("url", **npd)
    fleet.add("server", **npd, rackwise_health_npd_api_server=f"https://me:{SECRET}@127.0.0.1:1")
    fleet.add("inline", rackwise_kubernetes_kubeconfig=f'{{"users": [{{"user": {{"token": "{SECRET}"}}}}]}}')
    play = {"hosts": "all", "gather_facts": False, "roles": ["rackwise.fleet.health_checks"]}
    run = fleet.run([play], "--check", "--diff", "-vvv", succeeds=False)
    assert run.changed == {"url": 1, "server": 0, "inline": 0}
    for text in ("rackwise-npd.service", "npd_api_server: expected", "kubeconfig, not its content"):
        assert text in run.text
    assert SECRET not in run.output
