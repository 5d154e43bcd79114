"""The program's tools: where they are found, and that they end with it."""

import json
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.node import model
from support.stand_ins import LiveNode


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True


def command(node, name):
    more = ["-o", node.root.with_name("labels")] if name == "label" else []
    return node.command() if name == "check" else [node.program, name, "--root", node.root, *more]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
@pytest.mark.parametrize(("name", "at_once"), [("check", 2), ("label", 1), ("facts", 1)])
def test_a_signal_ends_the_running_tools_and_no_result_is_kept(tmp_path, name, at_once, number):
    node = LiveNode(tmp_path, model("oci_h100"), expect={"shape": "BM.GPU.H100.8"})
    pids = tmp_path / "pids"
    pids.touch()
    for tool in ("nvidia-smi", "wpa_cli"):
        node.replace_tool(tool, f"sleep 120 & echo $$ $! >>{pids}; wait")
    # A test run that is itself in the background would hand on its ignored signals.
    words = ["env", "--default-signal", *command(node, name)]
    with subprocess.Popen(words, env=node.environment, stdout=subprocess.PIPE) as program:
        wait_for(lambda: len(pids.read_text().splitlines()) == at_once)
        program.send_signal(number)
        assert program.communicate(timeout=15)[0] == b""
    assert program.returncode in ((0,) if name == "label" else (-number, 128 + number))
    wait_for(lambda: all(map(has_ended, pids.read_text().split())))
    assert len(pids.read_text().splitlines()) == at_once
    assert not (node.state / "verdicts.json").exists()
    assert not (tmp_path / "labels").exists()


def test_checks_facts_and_labels_use_gpu_operators_tools(tmp_path):
    node = LiveNode(tmp_path, model("h100"))
    folder = node.root / "run/nvidia/driver/usr/bin"
    folder.mkdir(parents=True)
    (node.tools / "nvidia-smi").rename(folder / "nvidia-smi")
    assert {node.verdicts()[name]["status"] for name in ("GpuEcc", "GpuDriver", "NvlinkSpeed")} == {"pass"}
    facts = subprocess.check_output([*command(node, "facts"), "--json"], env=node.environment)
    assert json.loads(facts)["rackwise_gpu"]["drivers"]["nvidia"]["tool"] == "ok"
    subprocess.run([*command(node, "label"), "--oneshot"], env=node.environment, check=True)
    assert "nvidia.com/gpu.memory=" in (tmp_path / "labels").read_text()
