"""``rackwise check``: one cached pass, known faults, and tools that hang."""

import argparse
import fcntl
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.installation import _bundle
from ansible_collections.rackwise.fleet.plugins.module_utils._node.cli import check
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.config import HealthConfig
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.program import build_program
from support.node import NVIDIA_XML, model
from support.slurm_lab import wait_for
from support.stand_ins import LiveNode

from examples.simulated_fleet.nvidia import add_ecc_error

NINE = [
    "GpuCount",
    "GpuEcc",
    "GpuRowRemap",
    "GpuBus",
    "RdmaLink",
    "RdmaLinkFlapping",
    "RdmaWpaAuth",
    "RdmaRttcc",
    "OcaVersion",
]
SHAPE = {"shape": "BM.GPU.H100.8"}
FIRST_GPU = "0000:13:00.0"


def sick_machine():
    machine = model("h100")
    add_ecc_error(machine)
    return machine


@pytest.fixture
def sick(tmp_path):
    return LiveNode(tmp_path, sick_machine())


@pytest.mark.skipif(shutil.which("strace") is None, reason="needs strace")
def test_the_nine_rules_share_one_pass(tmp_path):
    node = LiveNode(tmp_path, model("oci_h100"), expect=SHAPE)
    rules = node.npd_rules()
    assert sorted(rules) == sorted(NINE)
    assert len(node.traced_launches(list(rules.values()))) <= 75
    assert node.launches().count(" ".join(NVIDIA_XML)) == 1
    assert {node.verdicts("300")[name]["status"] for name in NINE} == {"pass"}


def test_an_upgrade_during_a_rules_wait_is_no_fault(tmp_path):
    node = LiveNode(tmp_path, model("h100"))
    node.state.mkdir(mode=0o700)
    with (node.state / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        rule = subprocess.Popen(node.command("--npd", "GpuBus"), env=node.environment, stdout=subprocess.DEVNULL)
        wait_for(lambda: lock.name in map(os.path.realpath, Path(f"/proc/{rule.pid}/fd").iterdir()), "the rule to wait")
        node.program.write_bytes(build_program("/another/python"))
    assert rule.wait() in (0, 2)


def test_the_cache_answers_only_its_own_question_in_its_own_boot(sick):
    def probes(max_age="300"):
        before = len(sick.launches())
        sick.verdicts(max_age)
        return len(sick.launches()) > before

    assert [probes(), probes(), probes("0")] == [True, False, True]
    sick.configure(expect={"gpu": {"count": 8}})
    assert [probes(), probes()] == [True, False]
    (sick.root / "proc/sys/kernel/random/boot_id").write_text("another\n")
    assert [probes(), probes()] == [True, False]


def test_a_fault_names_its_device_an_action_and_the_nodes_labels(sick, tmp_path):
    features = tmp_path / "features.d"
    features.mkdir()
    (features / "rackwise-topology").write_text("# a comment\nexample.org/leaf=l1\n")
    (features / "other").write_text("topology.kubernetes.io/zone=z\nexample.org/owner=x\n")
    sick.configure(labels={"fabric.topograph.run/tier-0": "l1"}, features_dir=str(features))
    verdict = sick.verdicts()["GpuEcc"]
    [gpu] = verdict["entities"]
    assert (verdict["status"], gpu["address"]) == ("fault", FIRST_GPU)
    assert FIRST_GPU in verdict["message"]
    assert gpu["serial"] in verdict["message"]
    assert verdict["action"] != "none"
    assert list(verdict["labels"]) == ["example.org/leaf", "fabric.topograph.run/tier-0", "topology.kubernetes.io/zone"]
    table = sick.check()
    assert (table.returncode, table.stdout.splitlines()[1].split()[:2]) == (1, ["GpuEcc", "fault"])


def test_a_known_fault_survives_a_failed_probe_and_clears_on_a_good_reading(sick):
    assert sick.verdicts()["GpuEcc"]["status"] == "fault"
    sick.replace_tool("nvidia-smi", "echo '<nvidia_smi_log><gpu'")
    for _attempt in range(2):
        verdicts = sick.verdicts()
        assert (verdicts["GpuEcc"]["status"], verdicts["GpuRowRemap"]["status"]) == ("fault", "unknown")
    sick.become(model("h100"))
    assert sick.verdicts()["GpuEcc"]["status"] == "pass"
    sick.replace_tool("nvidia-smi", "exit 1")
    assert sick.verdicts()["GpuEcc"]["status"] == "unknown"


def test_a_known_fault_does_not_outlive_its_boot(sick):
    sick.verdicts()
    sick.replace_tool("nvidia-smi", "exit 1")
    (sick.root / "proc/sys/kernel/random/boot_id").write_text("another\n")
    assert sick.verdicts()["GpuEcc"]["status"] == "unknown"


def test_each_hung_tool_is_started_once_and_does_not_hold_our_pipes(tmp_path):
    node = LiveNode(tmp_path, model("oci_h100"), expect=SHAPE, timeout=2)
    hung, children = ("nvidia-smi", "mlxlink", "mlxreg", "wpa_cli"), tmp_path / "children"
    for tool in hung:
        node.replace_tool(tool, f"setsid sleep 3000 & echo $! >>{children}; wait")
    try:
        verdicts = node.verdicts()
    finally:
        for pid in children.read_text().split():
            os.kill(int(pid), signal.SIGKILL)
    assert [sum(line.startswith(tool) for line in node.launches()) for tool in hung] == [1, 1, 1, 1]
    assert {verdicts[name]["status"] for name in ("GpuEcc", "RdmaLink", "RdmaRttcc", "RdmaWpaAuth")} == {"unknown"}
    assert verdicts["GpuDriver"]["status"] == "unknown"  # it died when it was killed
    assert "timeout of 2 s; it can be this slow without persistence mode" in verdicts["GpuDriver"]["message"]


@pytest.mark.parametrize(
    "damage", [lambda text: text[:40], lambda text: text.replace("fault", "pass"), lambda __: "[]"]
)
def test_a_corrupt_state_file_is_set_aside_and_rebuilt(sick, damage):
    sick.verdicts()
    for name in ("verdicts.json", "history.json"):
        (sick.state / name).write_text(damage((sick.state / name).read_text()))
    assert sick.verdicts("300")["GpuEcc"]["status"] == "fault"
    assert sorted(path.name for path in sick.state.glob("*.damaged")) == [
        "history.json.damaged",
        "verdicts.json.damaged",
    ]


def test_a_state_folder_that_cannot_be_made_costs_no_verdict(sick):
    sick.state.write_text("a file in its place")
    result = sick.check("--json")
    assert json.loads(result.stdout)["checks"]["GpuEcc"]["status"] == "fault"
    assert "nothing is kept" in result.stderr


@pytest.mark.parametrize(
    ("mode", "status", "code"), [("enforcing", "fault", 1), ("report-only", "fault", 0), (False, "skipped", 0)]
)
def test_a_mode_decides_only_what_npd_is_told(sick, mode, status, code):
    sick.configure(checks={"GpuEcc": mode})
    assert (sick.verdicts()["GpuEcc"]["status"], sick.check("--npd", "GpuEcc").returncode) == (status, code)


@pytest.mark.parametrize(
    ("device", "until", "status"),
    [("13:00.0", "2999-01-01", "warn"), (FIRST_GPU, "2001-01-01", "fault"), ("0000:2b:00.0", "2999-01-01", "fault")],
)
def test_a_silence_covers_its_device_until_its_day(sick, device, until, status):
    sick.configure(silences=[{"check": "GpuEcc", "device": device, "reason": "on order", "until": until}])
    verdict = sick.verdicts()["GpuEcc"]
    assert (verdict["status"], "on order" in verdict["message"]) == (status, status == "warn")


@pytest.mark.parametrize(("grace", "status"), [({}, "unknown"), ({"boot_grace": 60}, "fault")])
def test_links_get_grace_after_boot(tmp_path, grace, status):
    machine = model("h100")
    machine.put("proc", uptime="120.0 120.0")
    machine.put(machine.links["sys/class/infiniband/mlx5_3"] + "/ports/1", state="1: DOWN", phys_state="2: Polling")
    node = LiveNode(tmp_path, machine, expect={"rdma": {"ports": 8, "rate_gbps": 400}}, **grace)
    assert node.verdicts()["RdmaLink"]["status"] == status


def test_text_from_outside_cannot_break_an_npd_message(sick):
    reason = "100% é " * 200
    sick.configure(silences=[{"check": "GpuEcc", "reason": reason, "until": "2999-01-01"}])
    [message] = sick.check("--npd", "GpuEcc").stdout.splitlines()
    assert (len(message), message.isascii(), "%" in message) == (512, True, False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "expected a mapping"),
        ('{"format": 2}', "has format 2"),
        ('{"timeout": 1, "timeout": 2}', "twice"),
        ('{"expect": {"gpus": 8}}', "unknown key 'gpus'"),
        ('{"expect": {"gpu": {"count": "eight"}}}', "expect.gpu.count"),
        ('{"expect": {"shape": "BM.GPU.H100"}}', "BM.GPU.H100.8"),
        ('{"checks": {"GpuECC": "off"}}', "GpuEcc"),
        ('{"checks": {"GpuEcc": "on"}}', "report-only"),
        ('{"silences": [{"check": "GpuEcc", "reason": "r"}]}', "until is missing"),
    ],
)
def test_a_bad_config_is_unknown_to_npd_and_names_the_cause(sick, text, cause):
    sick.config.write_text(text)
    result = sick.check("--npd", "GpuEcc")
    assert (result.returncode, cause in result.stdout) == (2, True), result.stdout


def test_a_capture_gives_the_same_verdicts_without_the_serials(sick, tmp_path):
    live, capture = sick.verdicts(), tmp_path / "capture"
    subprocess.run([sick.program, "capture", "--root", sick.root, capture], env=sick.environment, check=True)
    sick.root = capture
    captured = sick.verdicts()
    assert [each["status"] for each in captured.values()] == [each["status"] for each in live.values()]
    assert captured["GpuEcc"]["entities"][0]["serial"] != live["GpuEcc"]["entities"][0]["serial"]


def test_a_trial_without_a_state_folder_publishes_nothing(sick, tmp_path):
    outputs = {"textfile": tmp_path / "health.prom", "events": tmp_path / "events"}
    sick.configure(outputs={name: str(path) for name, path in outputs.items()})
    trial = [sick.program, "check", "--root", sick.root, "--config", sick.config]
    assert subprocess.run(trial, env=sick.environment, capture_output=True, check=False).returncode == 1
    assert not any(path.exists() for path in outputs.values())
    sick.check()
    assert all(path.exists() for path in outputs.values())


def test_a_capture_under_the_installed_config_leaves_the_installed_state_alone(tmp_path, monkeypatch):
    config, state = tmp_path / "health.json", tmp_path / "state"
    config.write_text("{}")
    monkeypatch.setattr(check, "DEFAULT_CONFIG", str(config))
    monkeypatch.setattr(check, "DEFAULT_STATE", str(state))
    parser = argparse.ArgumentParser()
    check.add_arguments(parser)
    root = sick_machine().write(tmp_path / "root")
    monkeypatch.setattr("signal.signal", lambda *__: None)
    assert check.run(parser.parse_args(["--root", str(root), "--config", str(config)])) == 1
    assert not state.exists()


def test_without_flags_the_root_is_the_one_that_the_role_installed(tmp_path, monkeypatch):
    config, state, script = tmp_path / "health.json", tmp_path / "state", tmp_path / "slurm-health-check"
    root = sick_machine().write(tmp_path / "the node's root")
    config.write_text("{}")
    script.write_text(_bundle({}, HealthConfig(), str(root)).files[check.SLURM_PROGRAM])
    for name, path in {"DEFAULT_CONFIG": config, "DEFAULT_STATE": state, "SLURM_PROGRAM": script}.items():
        monkeypatch.setattr(check, name, str(path))
    monkeypatch.setattr("signal.signal", lambda *__: None)
    parser = argparse.ArgumentParser()
    check.add_arguments(parser)
    assert check._request(parser.parse_args(["--root", "/"])).state_dir is None
    assert check.run(parser.parse_args([])) == 1
    assert (state / "verdicts.json").exists()
