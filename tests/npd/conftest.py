"""The real Node Problem Detector that RACKWISE_NPD names, with our monitors, on the loopback."""

import contextlib
import itertools
import json
import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from dataclasses import replace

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
from support.kubernetes_lab import MISSING, node, programs, running_cluster
from support.node import model

DEADLINE = 120
_NAMES = (f"node{number}" for number in itertools.count())


class Detector:
    """It watches eight GPUs, where nine are expected."""

    def __init__(self, program, folder):
        self.program, self.folder, self.name, self.process = program, folder, next(_NAMES), None
        (folder / "rackwise").write_bytes(build_program())
        root = model("h100").write(folder / "root")
        arguments = check_arguments(str(root), str(folder / "config"), str(folder / "state"))
        command = plugin_command(sys.executable, str(folder / "rackwise"), arguments)
        files = monitor_files(monitors_of(self.expect_gpus(9)), command)
        for name, text in files.items():
            (folder / name).write_text(text)
        self.monitors = [str(folder / name) for name in files]
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.port = server.getsockname()[1]

    def expect_gpus(self, count):
        config = {"interval": 3, "expect": {"gpu": {"count": count}}}
        replace_file(str(self.folder / "config"), json.dumps(config).encode())
        return read_config(config, "config")

    def start(self, cluster=None, token=None, arguments=()):
        """``cluster`` is that of a kubeconfig."""
        self.stop()
        settings = NpdSettings(prometheus_port=self.port, arguments=("--port=0", *arguments))
        if cluster:
            config = {
                "current-context": "c",
                "clusters": [{"name": "c", "cluster": cluster}],
                "users": [{"name": "u", "user": {"token": token}}],
                "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            }
            (self.folder / "kubeconfig").write_text(json.dumps(config))
            settings = replace(settings, api_server=cluster["server"], kubeconfig=str(self.folder / "kubeconfig"))
        with (self.folder / "log").open("w") as log:
            flags = npd_flags(settings, self.monitors, self.name)
            self.process = subprocess.Popen([self.program, *flags], stdout=log, stderr=log)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def log(self):
        return (self.folder / "log").read_text()

    def problems(self):
        """The reasons whose gauge is 1, or None while it does not serve."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with contextlib.suppress(OSError), opener.open(f"http://127.0.0.1:{self.port}/metrics", timeout=10) as page:
            gauges = re.findall(r'(?m)^problem_gauge\{.*reason="(\w+)".*\} (\d+)', page.read().decode())
            return {reason for reason, value in gauges if value == "1"} if gauges else None

    def conditions(self, cluster):
        return {each["type"]: each for each in cluster.get("nodes")[self.name]["status"].get("conditions", ())}

    def wait_for(self, read, is_right):
        deadline = time.monotonic() + DEADLINE
        while not is_right(found := read()):
            assert self.process.poll() is None, self.log()[-3000:]
            assert time.monotonic() < deadline, found
            time.sleep(0.5)
        return found


@pytest.fixture(scope="session")
def program():
    return os.environ.get("RACKWISE_NPD") or pytest.skip("RACKWISE_NPD does not name a node-problem-detector binary")


@pytest.fixture
def detector(program, tmp_path):
    detector = Detector(program, tmp_path)
    yield detector
    detector.stop()


@pytest.fixture(scope="session")
def server(program, tmp_path_factory):
    if programs() is None:
        pytest.skip(MISSING)
    with running_cluster(tmp_path_factory.mktemp("kubernetes")) as cluster:
        yield cluster


@pytest.fixture
def cluster(server, detector):
    server.create(node(detector.name))
    yield server
    server.kubectl("delete", "nodes", "--all")
