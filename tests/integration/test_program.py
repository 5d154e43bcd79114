import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.program import build_program
from support.node import OURS, install_tool, model, read_root
from support.playbooks import BIN


def run(*argv, **environment):
    environment = {**os.environ, "LC_ALL": "C", **environment}
    return subprocess.run(argv, env=environment, capture_output=True, text=True, check=False, timeout=120)


def output(*argv):
    result = run(*argv)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def this_machine(program):
    return json.loads(output(program, "facts", "--json"))


def test_this_machine_agrees_with_lscpu(this_machine):
    cpu = this_machine["rackwise_cpu"]
    listed = {key.strip(): value.strip() for key, value in re.findall(r"(?m)^(.*?):(.*)$", output("lscpu"))}
    assert (cpu["architecture"], cpu["vendor"]) == (listed["Architecture"], listed["Vendor ID"])
    assert set(cpu["flags"]) == set(listed["Flags"].split())
    if cpu["architecture"] == "x86_64":
        ours = [str(cpu[name]) for name in ("family", "model", "stepping", "model_name")]
        assert ours == [listed[name] for name in ("CPU family", "Model", "Stepping", "Model name")]
    rows = [line.split(",") for line in output("lscpu", "--parse=CPU,CORE,SOCKET").splitlines() if line[0] != "#"]
    assert [cpu["threads"], cpu["cores"], cpu["sockets"]] == [len(set(column)) for column in zip(*rows, strict=True)]
    assert len(cpu["numa_nodes"]) == int(listed.get("NUMA node(s)", 0))
    caches = json.loads(output("lscpu", "--caches", "--bytes", "--json") or '{"caches": []}')["caches"]
    ours = sum(each["size_kib"] * each["instances"] * 1024 for each in cpu["caches"])
    assert ours == sum(int(each["all-size"] or 0) for each in caches)


def test_this_machine_agrees_with_lspci(this_machine):
    if not shutil.which("lspci"):
        pytest.skip("lspci is not installed")
    listed = re.findall(r"(?m)^\S+ (\w{4}): (\w{4}):(\w{4})", output("lspci", "-n"))
    groups = this_machine["rackwise_topology"]["pci"]
    assert {(each["pci_class"], each["vendor_id"]): each["count"] for each in groups} == Counter(
        row[:2] for row in listed
    )
    assert {(each["pci_class"], each["vendor_id"], id_) for each in groups for id_ in each["device_ids"]} == set(listed)


def test_this_machine_agrees_with_archspec(program):
    labels = json.loads(output(program, "labels", "--json"))
    assert labels["archspec.io/cpu.target"] == output(BIN / "archspec", "cpu").strip()


def test_facts_are_stable_and_survive_a_capture(program, this_machine, tmp_path):
    assert json.loads(output(program, "facts", "--json")) == this_machine
    output(program, "capture", tmp_path / "root")
    assert output(program, "labels", "--root", tmp_path / "root") == output(program, "labels")


def test_labels_are_those_of_the_filter(program, tmp_path):
    root = model("h100_mig").write(tmp_path)
    flags = ["--sets", "nvidia,archspec", "--gpu-selectors", "--mig-strategy", "mixed"]
    expected = read_root(root).labels(sets=["nvidia", "archspec"], gpu_selectors=True, mig_strategy="mixed")
    assert json.loads(output(program, "labels", "--json", "--root", root, *flags)) == expected


def test_tables_for_people(program, tmp_path):
    text = output(program, "facts", "--root", model("gb200").write(tmp_path))
    assert re.search(r"0008:01:00.0 +NVIDIA GB200 +185.0 GiB +0 +nvidia +yes", text)
    assert re.search(r"gpu 0008:01:00.0 +NODE +NODE +SYS +SYS", text)
    assert re.search(r"mlx5_0/1 +physical +0000:03:00.0 +ACTIVE +400 +InfiniBand", text)


def test_a_hung_tool_costs_its_own_facts_and_holds_no_pipe(program, tmp_path):
    root = model("gb200").write(tmp_path / "root")
    shutil.rmtree(root / "commands")
    install_tool(tmp_path, "nvidia-smi", "sleep 600 & wait")
    result = run(program, "labels", "--json", "--root", root, "--timeout", "1", PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert json.loads(result.stdout)[f"{OURS}gpu.on-bus"] == "4"
    assert "nvidia-smi is unresponsive" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["facts", "--root", "/no/such/folder"], "is not a folder"),
        (["facts", "gpus"], "unknown subject 'gpus'"),
        (["labels", "--sets", "nvdia"], "unknown label set 'nvdia'"),
        (["labels", "--timeout", "0"], "timeout must be"),
    ],
)
def test_bad_arguments_get_one_line(program, arguments, cause):
    result = run(program, *arguments)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert cause in result.stderr


def test_no_sets_and_no_command_are_explained(program):
    assert "--sets names no set" in run(program, "labels", "--sets", "").stderr
    result = run(program, "--oneshot")
    assert (result.returncode, result.stderr.endswith("rackwise label --oneshot\n")) == (2, True)


def test_it_needs_no_package_and_builds_reproducibly(program):
    assert "archspec.io/cpu.target" in output(sys.executable, "-IS", program, "labels")
    assert program.read_bytes() == build_program()
