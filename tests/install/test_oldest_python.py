"""The program gives on Python 3.8 what it gives on the default Python."""

import json
import re
import subprocess
import sys

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.program import build_program
from support.node import model
from support.versions_lab import programs_of

TIME = re.compile(r'\d{4}-\d\d-\d\dT[\d:.]+|"(time|duration)": [\d.]+')


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("program") / "rackwise"
    path.write_bytes(build_program())
    return path


def results(python, program, root, folder):
    folder.mkdir()
    found = {}
    for command in (
        "facts",
        "facts --json",
        "labels --json",
        "label --oneshot --no-timestamp --output-file ./features",
        "check",
        "check --json --state-dir state",
        "capture captured",
    ):
        argv = [python, "-IS", program, *command.split(), "--root", root]
        done = subprocess.run(argv, cwd=folder, capture_output=True, text=True, check=False)
        assert "Traceback" not in done.stderr, done.stderr
        found[command] = (done.returncode, TIME.sub("TIME", done.stdout))
    # A capture's serial numbers are replaced by random ones of the same length.
    sizes = {str(path.relative_to(folder)): path.lstat().st_size for path in (folder / "captured").rglob("*")}
    return {**found, **sizes, "features": (folder / "features").read_text()}


@pytest.mark.parametrize("name", ["oci_h100", "mi300x", "atom"])
def test_each_command_gives_the_same(program, tmp_path, name):
    python, root = programs_of("python3.8") / "python", model(name).write(tmp_path / "root")
    expected = results(sys.executable, program, root, tmp_path / "default")
    assert (expected["facts"][0], expected["capture captured"][0]) == (0, 0)
    assert results(python, program, root, tmp_path / "oldest") == expected


def test_the_journal_keeps_a_fault_that_came_and_went(program, tmp_path):
    python, root = programs_of("python3.8") / "python", model("atom").write(tmp_path / "root")
    check = [python, "-IS", program, "check", "--root", root, "--config", "config", "--state-dir", "state"]
    for count in (9, 9, 8):
        config = {"expect": {"npu": {"count": count}}, "checks": {"NpuCount": "enforcing"}}
        (tmp_path / "config").write_text(json.dumps(config))
        subprocess.run([*check, "--max-age", "0"], cwd=tmp_path, stdout=subprocess.DEVNULL, check=False)
    journal = json.loads((tmp_path / "state/faults.json").read_text())["data"]
    assert [each["end"] > each["start"] for each in journal["faults"] if each["check"] == "NpuCount"] == [True]
    assert journal["totals"]["NpuCount"] == 1
