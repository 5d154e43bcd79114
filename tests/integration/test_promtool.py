"""The textfile, read by Prometheus's linter and by node-exporter, and the rules for its metrics."""

import re
import shutil
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
import yaml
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


RULES = Path(__file__).parents[2] / "docs/prometheus-rules.yml"
ALERTS = [rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]]
TARGET = {"job": "node", "instance": "n1:9100"}


def scraped(path, checked, last_run, minutes=120):
    """The real textfile's series, scraped each minute. After ``minutes`` the file is gone."""
    write_textfile(str(path), checked._replace(interval=60))
    for name, labels, value in re.findall(r"(?m)^(\w+)(?:\{(.*)\})? (\S+)$", path.read_text()):
        values = last_run if "last_run" in name else f"{value}+0"
        yield {"series": f'{name}{{job="node",instance="n1:9100",{labels}}}', "values": f"{values}x{minutes} stale"}


def test_the_rules_fire_when_they_should_and_only_then(tmp_path):
    def case(name, checked, last_run, expected, minutes=120, up="1+0x120"):
        series = [*scraped(tmp_path / "rackwise.prom", checked, last_run, minutes)]
        series.append({"series": 'up{job="node",instance="n1:9100"}', "values": up})
        tests = [
            {"eval_time": time, "alertname": alert, "exp_alerts": [firing[alert]] if alert in firing else []}
            for time, firing in expected.items()
            for alert in ALERTS
        ]
        return {"name": name, "interval": "1m", "input_series": series, "alert_rule_test": tests}

    def alert(name, severity, summary, **labels):
        labels |= {**TARGET, "host": "n1", "severity": severity}
        return {name: {"exp_labels": labels, "exp_annotations": {"summary": summary}}}

    well = report(GpuBus=PASS)
    sick = report({"a/leaf": "l1"}, GpuXid=fault(GPU, NIC)._replace(mode="enforcing"), GpuEcc=UNKNOWN)
    of_fault = {"check": "GpuXid", "mode": "enforcing", "label_a_leaf": "l1"}
    faulty = alert("RackwiseNodeFault", "info", "GpuXid has a fault on n1", **of_fault)
    unknown = alert("RackwiseCheckUnknown", "info", "GpuEcc can't tell whether n1 is well", check="GpuEcc")
    stale = alert("RackwiseChecksStale", "warning", "The checks on n1 have stopped, or its clock is wrong")
    missing = alert("RackwiseMetricsMissing", "warning", "n1 answers, but its health metrics are gone")
    cases = [
        case("healthy", well, "0+60", {"90m": {}}),
        case("sick", sick, "0+60", {"4m": {}, "6m": faulty, "90m": faulty | unknown}),
        case("stopped", sick, "0+0", {"12m": faulty, "90m": faulty | stale}),
        case("clock ahead", well, "86400+60", {"15m": stale}),
        case("file gone", well, "0+60", {"20m": {}, "30m": missing}, minutes=10),
        case("node down", well, "0+60", {"30m": {}}, minutes=10, up="1+0x10 0+0x100"),
    ]
    (tmp_path / "test.yml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": cases}))
    command = [installed("promtool"), "test", "rules", tmp_path / "test.yml"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
