"""The two programs give the same facts, labels, verdicts, metrics and events, and share a node's state."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.drain_rules import reason_for
from support.release import TIME, assert_same
from support.reports import fault

# Between them these give each check something to judge, and some a fault.
EXPECT = {
    "gpu": {"count": 8, "pcie_width": 16, "nvlinks": 18, "nvlink_gbytes": 25, "fabric_manager": True, "imex": True},
    "npu": {"count": 8},
    "rdma": {"ports": 8, "rate_gbps": 400, "devices": ["mlx5_0"], "authenticated": 1, "addresses": True, "rttcc": True},
    "cpu": {"governor": "performance"},
    "oca": {"version": "1.39.0"},
}
LIMITS = {
    "GpuEcc": {"uncorrectable": 2},
    "GpuXid": {"mode": "enforcing", "xids": {"94": "fault"}},
    "RdmaLink": {"raw_ber": 1e-6},
    "RdmaLinkFlapping": {"flaps": 5, "window": 3600},
}
CONFIGS = {
    "default": {},
    "declared": {"expect": EXPECT, "checks": LIMITS},
    "shape": {"expect": {"shape": "BM.GPU.H100.8"}},
}


@pytest.fixture(scope="module")
def programs(programs, tmp_path_factory):
    """Unzipped, since Python compiles a zipped program at every start."""
    folders = [tmp_path_factory.mktemp("unzipped") for __ in programs]
    for program, folder in zip(programs, folders, strict=True):
        shutil.unpack_archive(program, folder, "zip")
    return folders


def without(data, *passing):
    """The keys stay, and their values, which differ at every pass, go."""
    return {key: None if key in passing else value for key, value in data.items()}


def run(program, *arguments):
    done = subprocess.run([sys.executable, "-IS", program, *arguments], capture_output=True, text=True, check=False)
    assert done.stdout, done.stderr
    return done


def check(program, root, config, folder):
    """One pass, with the node's state and its outputs in the folder."""
    folder.mkdir(exist_ok=True)
    outputs = {"textfile": str(folder / "metrics.prom"), "events": str(folder / "events")}
    (folder / "config").write_text(json.dumps({**config, "outputs": outputs}))
    places = ("--root", root, "--config", folder / "config", "--state-dir", folder / "state")
    done = run(program, "check", *places, "--json", "--max-age", "0")
    events = (folder / "events").read_text() if (folder / "events").exists() else ""
    metrics = re.sub(r"(?m)^(\w+_(timestamp|duration)_seconds) .*", r"\1", (folder / "metrics.prom").read_text())
    return {
        "status": done.returncode,
        "report": without(json.loads(TIME.sub("", done.stdout)), "time", "duration"),
        "metrics": metrics.splitlines(),
        "events": [without(json.loads(line), "id") for line in TIME.sub("", events).splitlines()],
    }


def faults(result):
    return {name for name, verdict in result["report"]["checks"].items() if verdict["status"] == "fault"}


@pytest.fixture(scope="module")
def machines(release, tmp_path_factory):
    """A root for each of the release's models."""
    folder = tmp_path_factory.mktemp("machines")
    names = release.ask(
        """
        from pathlib import Path
        from examples.simulated_fleet.machine import Machine
        from examples.simulated_fleet.models import MODELS
        from examples.simulated_fleet.nameplates import add_nameplates
        for name, build in MODELS.items():
            build(machine := Machine(name))
            add_nameplates(machine)
            machine.write(Path(sys.argv[1], name))
        print(json.dumps(list(MODELS)))
        """,
        folder,
    )
    return {name: folder / name for name in names}


def everything(program, root, config, folder):
    labels = ("labels", "--json", "--gpu-selectors", "--mig-strategy", "mixed")
    return {
        "facts": json.loads(run(program, "facts", "--json", "--root", root).stdout),
        "labels": json.loads(run(program, *labels, "--root", root).stdout),
        **check(program, root, {**config, "labels": {"example.org/leaf": "a"}}, folder),
    }


def test_every_model_gives_the_same_facts_labels_verdicts_metrics_and_events(programs, machines, tmp_path):
    old, new = (
        {
            name: everything(program, root, CONFIGS["declared"], tmp_path / f"{name}{side}")
            for name, root in machines.items()
        }
        for side, program in enumerate(programs)
    )
    assert all(faults(each) and each["events"] for each in old.values())
    assert_same(old, new)


@pytest.mark.parametrize("model", ["oci_h100", "atom"])
def test_a_capture_by_the_release_replays_alike(programs, machines, tmp_path, model):
    config, capture = tmp_path / "config", tmp_path / "capture"
    config.write_text(json.dumps(CONFIGS["shape"]))
    run(programs[0], "capture", "--root", machines[model], "--config", config, capture)
    old, new = (everything(each, capture, CONFIGS["shape"], tmp_path / str(side)) for side, each in enumerate(programs))
    assert old["facts"]["rackwise_gpu"]["devices"] or old["facts"]["rackwise_npu"]["devices"]
    assert_same(old, new)


def after_known_faults(release, program, judged_by, config, folder):
    """A pass on a machine that tells nothing, whose history, by the release, has a fault of every check."""
    boot = folder / "root/proc/sys/kernel/random"
    boot.mkdir(parents=True)
    (boot / "boot_id").write_text("one-boot\n")
    release.ask(
        """
        from PLUGINS.module_utils._node.health import one_pass, refresh
        from PLUGINS.module_utils._node.health.cache import Request
        from PLUGINS.module_utils._node.health.verdict import Finding
        one_pass.examine = lambda *_: [Finding("fault", "it is broken")]
        refresh.refresh(Request(sys.argv[1], json.loads(sys.argv[2]), state_dir=sys.argv[3]))
        print("null")
        """,
        *(folder / "root", json.dumps(judged_by), folder / "state"),
    )
    result = check(program, folder / "root", config, folder)
    return json.loads(json.dumps(result).replace(str(folder), ""))


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_a_known_fault_of_any_check_outlasts_the_upgrade(release, programs, tmp_path, config):
    """The release's history names each fault's criteria by the ``repr`` of its own classes."""
    old, new = (
        after_known_faults(release, program, config, config, tmp_path / str(side))
        for side, program in enumerate(programs)
    )
    assert faults(old) == set(old["report"]["checks"])
    assert faults(new) == faults(old)
    assert_same(old, new)


def test_a_known_fault_still_ends_when_its_criteria_change(release, programs, tmp_path):
    old, new = (
        after_known_faults(release, program, {}, {"checks": LIMITS}, tmp_path / str(side))
        for side, program in enumerate(programs)
    )
    assert set(old["report"]["checks"]) - faults(old) == set(LIMITS)
    assert_same(old, new)


def test_the_release_leaves_a_held_node_alone(release):
    reason = reason_for(("GpuEcc",), {"GpuEcc": fault()}, held_after=3)
    steps = release.ask(
        """
        from PLUGINS.module_utils._node.slurm.drain_rules import SlurmNode, decide
        from PLUGINS.module_utils._node.health.verdict import Verdict
        node = SlurmNode(("IDLE", "DRAIN"), sys.argv[1])
        verdicts = [Verdict(status, "", mode="enforcing") for status in ("pass", "fault")]
        print(json.dumps([decide({"GpuEcc": each}, node).step for each in verdicts]))
        """,
        reason,
    )
    assert steps == ["leave", "leave"]
