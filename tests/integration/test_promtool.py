"""The textfile, read by Prometheus's linter and by node-exporter."""

import re
import shutil
import subprocess
import time
import urllib.request

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.textfile import write_textfile
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Entity
from support.reports import GPU, NIC, PASS, UNKNOWN, fault, report

ODD = 'a"} 1\n# b\\\x00\ud800\N{SNOWMAN}\\'
LABELS = {"a.b": "1", "a/b": ODD, "9/camelCase": "x", "__name__": "x", "check": "x", "le": "x", "\N{SNOWMAN}": ""}
DEVICES = (GPU, GPU, NIC, Entity("npu", name=ODD, serial=ODD), Entity("npu", name="a\n"), Entity("npu", name="a\t"))
SICK = report(LABELS, GpuXid=fault(*DEVICES, message=ODD), GpuCount=fault(), GpuEcc=UNKNOWN, GpuBus=PASS)


def installed(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.mark.parametrize("checked", [SICK, report(GpuBus=PASS), report()], ids=["sick", "healthy", "empty"])
def test_promtool_finds_nothing(tmp_path, checked):
    path = tmp_path / "rackwise.prom"
    write_textfile(str(path), checked)
    done = subprocess.run(
        [installed("promtool"), "check", "metrics"], input=path.read_bytes(), capture_output=True, check=False
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_node_exporter_serves_every_series(tmp_path):
    write_textfile(str(tmp_path / "rackwise.prom"), SICK)
    log = tmp_path / "log"
    command = [
        installed("prometheus-node-exporter"),
        "--web.listen-address=127.0.0.1:0",
        "--collector.disable-defaults",
        "--collector.textfile",
        f"--collector.textfile.directory={tmp_path}",
    ]
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as exporter:
        try:
            deadline = time.monotonic() + 120
            while not (address := re.search(r'"Listening on" address=(127\.0\.0\.1:\d+)\n', log.read_text())):
                assert exporter.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with without_proxy.open(f"http://{address[1]}/metrics", timeout=120) as reply:
                served = reply.read().decode().splitlines()
        finally:
            exporter.kill()
    assert "node_textfile_scrape_error 0" in served
    assert "level=error" not in log.read_text()
    assert 'rackwise_health_check_status{check="GpuEcc",status="unknown"} 1' in served
    assert sum(line.startswith("rackwise_health_fault{") for line in served) == 5
