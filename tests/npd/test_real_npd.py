"""Our monitor files under the real Node Problem Detector that RACKWISE_NPD names."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd import npd_flags
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd_monitors import (
    check_arguments,
    monitor_files,
    monitors_of,
    plugin_command,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.settings import NpdSettings
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.atomic import replace_file
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.config import read_config
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.program import build_program
from support.node import model

DEADLINE = 120


class Detector:
    def __init__(self, folder, port, process):
        self.folder, self.port, self.process = folder, port, process

    def problems(self):
        """The reasons whose gauge is 1, or None while it does not serve."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with contextlib.suppress(OSError), opener.open(f"http://127.0.0.1:{self.port}/metrics", timeout=10) as page:
            gauges = re.findall(r'(?m)^problem_gauge\{.*reason="(\w+)".*\} (\d+)', page.read().decode())
            return {reason for reason, value in gauges if value == "1"} if gauges else None

    def wait_for(self, problems):
        deadline = time.monotonic() + DEADLINE
        while (found := self.problems()) != problems:
            assert self.process.poll() is None, (self.folder / "log").read_text()[-3000:]
            assert time.monotonic() < deadline, found
            time.sleep(0.5)


def expect_gpus(folder, count):
    config = {"interval": 3, "expect": {"gpu": {"count": count}}}
    replace_file(str(folder / "config"), json.dumps(config).encode())
    return read_config(config, "config")


@pytest.fixture
def detector(tmp_path):
    npd = os.environ.get("RACKWISE_NPD")
    if not npd:
        pytest.skip("RACKWISE_NPD does not name a node-problem-detector binary")
    (tmp_path / "rackwise").write_bytes(build_program())
    root = model("h100").write(tmp_path / "root")
    arguments = check_arguments(str(root), str(tmp_path / "config"), str(tmp_path / "state"))
    command = plugin_command(sys.executable, str(tmp_path / "rackwise"), arguments)
    files = monitor_files(monitors_of(expect_gpus(tmp_path, 9)), command)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    flags = npd_flags(NpdSettings(prometheus_port=port), [str(tmp_path / name) for name in files], None)
    with (tmp_path / "log").open("w") as log, subprocess.Popen([npd, *flags], stdout=log, stderr=log) as process:
        yield Detector(tmp_path, port, process)
        process.kill()


def test_a_fault_sets_the_gauge_and_a_good_reading_clears_it(detector):
    detector.wait_for({"GpuCountHasIssues"})
    expect_gpus(detector.folder, 8)
    detector.wait_for(set())


def test_a_broken_program_is_no_fault(detector):
    detector.wait_for({"GpuCountHasIssues"})
    replace_file(str(detector.folder / "rackwise"), b"broken")
    detector.wait_for(set())
