"""``rackwise label`` as a process. The role is tested under molecule."""

import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import time

import pytest
from support.node import install_tool, model

VARIABLE = "RBLN_NPU_FEATURE_DISCOVERY_"
# The program with no pause between passes, so that most of its time goes to writing.
RESTLESS = "import runpy, sys, time; time.sleep = bool; del sys.argv[0]; runpy.run_path(sys.argv[0], None, '__main__')"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "features.d").mkdir()
    (tmp_path / "features.d/labels").write_text("old=whole\n")
    return tmp_path / "features.d/labels"


@pytest.fixture
def root(tmp_path):
    return model("atom").write(tmp_path / "root")


def run(*argv, preexec_fn=None, **variables):
    environment = os.environ | {VARIABLE + name: str(value) for name, value in variables.items()}
    return subprocess.run(
        argv, env=environment, preexec_fn=preexec_fn, capture_output=True, text=True, timeout=120, check=False
    )


def labels_in(file):
    return dict(line.split("=") for line in file.read_text().splitlines() if not line.startswith("#"))


def test_it_writes_what_labels_prints_and_flags_beat_variables(program, root, file):
    flags = ["--oneshot", "--no-timestamp=false", "-o", file, "--rbln-daemon-url", "unused", "--sleep-interval", "3600"]
    run(program, "label", "--root", root, *flags, OUTPUT_FILE=root / "other", NO_TIMESTAMP="on", SLEEP_INTERVAL=1)
    assert labels_in(file) == json.loads(run(program, "labels", "--json", "--root", root).stdout)
    assert re.match(r"# \+expiry-time=\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[-+]\d\d:\d\d\n", file.read_text())
    assert file.stat().st_mode & 0o777 == 0o644


def test_under_the_vendors_name(program, root, file, tmp_path):
    alias = tmp_path / "rbln-npu-feature-discovery"
    alias.symlink_to(program)
    result = run(alias, "--root", root, ONESHOT="Yes", NO_TIMESTAMP=1, OUTPUT_FILE=file, SLEEP_INTERVAL="soon")
    assert file.read_text().replace("rebellions.ai/", "").split() == [
        *("npu.present=true", "npu.count=8", "npu.family=ATOM", "npu.product=RBLN-CA22"),
        *("driver-version.full=3.0.0", "driver-version.major=3", "driver-version.minor=0", "driver-version.patch=0"),
    ]
    assert json.loads(result.stderr)["level"] == "info"
    assert "features.d/rbln-features" in "".join(run(alias, "-h").stdout.split())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--sleep-interval", "9"], "from 10 to 3600"),
        (["--sleep-interval", "3601"], "from 10 to 3600"),
        (["--sleep-interval", "soon"], "from 10 to 3600"),
        (["-o", "/no/such/folder/labels"], "No such file or directory"),
        ([], "File too large"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_file(program, root, file, flags, cause):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    result = run(program, "label", "--oneshot", "--root", root, "-o", file, *flags, preexec_fn=limit_files)
    assert (result.returncode, result.stderr.count("\n"), cause in result.stderr) == (1, 1, True)
    assert (os.listdir(file.parent), file.read_text()) == (["labels"], "old=whole\n")


@pytest.mark.parametrize(("spoil", "cause"), [("mount -o remount,ro .", "Read-only"), ("true", "No space left")])
def test_a_read_only_or_full_disk(program, root, file, spoil, cause):
    if os.geteuid() != 0:
        pytest.skip("mounting a disk needs root")
    script = f'mount -t tmpfs -o size=1 none "$0"; cd "$0"; echo a=b >labels; {spoil}; "$@"; echo $?; ls -A; cat labels'
    command = [program, "label", "--oneshot", "--root", root, "-o", file]
    result = run("unshare", "--mount", "sh", "-c", script, file.parent, *command)
    assert (result.stdout, result.stderr.count("\n"), cause in result.stderr) == ("1\nlabels\na=b\n", 1, True)


def test_sigterm_ends_it_and_the_tool_that_it_waits_for(program, root, file, tmp_path):
    shutil.rmtree(root / "commands")
    os.mkfifo(tmp_path / "alive")
    install_tool(tmp_path, "rbln-smi", f"exec sleep 600 3>{tmp_path}/alive")
    command = [program, "label", "--root", root, "-o", file, "--timeout", "600"]
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with (
        subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as labeler,
        open(tmp_path / "alive") as alive,
    ):
        time.sleep(0.5)  # lets the labeler get from starting the tool to waiting for it
        labeler.terminate()
        assert (labeler.wait(60), labeler.stderr.read(), alive.read()) == (0, b"", "")
    assert file.read_text() == "old=whole\n"


def test_killing_it_at_random_moments_leaves_no_partial_file(program, tmp_path, file):
    options = ["--root", model("cpu").write(tmp_path / "cpu")]
    whole = json.loads(run(program, "labels", "--json", *options).stdout)
    moments = random.Random(0)
    for __ in range(20):
        command = [sys.executable, "-c", RESTLESS, program, "label", "-o", file, *options]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as labeler:
            try:
                assert b"wrote" in labeler.stderr.readline()
                deadline = time.monotonic() + moments.uniform(0, 0.1)
                while time.monotonic() < deadline:
                    assert labels_in(file) == whole
            finally:
                labeler.kill()
        assert labels_in(file) == whole
        assert [name for name in os.listdir(file.parent) if not name.startswith(".")] == ["labels"]
