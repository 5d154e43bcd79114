"""Incidents sent to a real Alertmanager, which has the manual's configuration, TLS, a password and a path prefix."""

import base64
import http.client
import json
import re
import shutil
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.alerts.client import post_alerts
from support.alerts import LEAF, Listener, send
from support.fleet_reports import HOSTILE
from support.mornings import Morning, down
from support.schedulers import reported
from support.slurm_lab import wait_for

MANUAL = (Path(__file__).parents[2] / "docs/alerts.md").read_text()
(CONFIGURATION,) = re.findall(r"(?s)```yml\n(.*?)```", MANUAL)
PASSWORD, ITS_HASH = "s3/cret", "$2b$04$LNILCtRj5JkUBkOYKcYy3eX10xaGbp2QaJqvY60N.38mhd1GcCd2i"


def installed(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture
def manager(tmp_path, monkeypatch):
    certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test"
    command = [installed("openssl"), *certify.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    web = {"tls_server_config": {"cert_file": "cert", "key_file": "key"}, "basic_auth_users": {"fleet": ITS_HASH}}
    (tmp_path / "web.yml").write_text(yaml.safe_dump(web))
    command = [
        installed("prometheus-alertmanager"),
        *("--config.file=config.yml", "--web.config.file=web.yml", "--storage.path=data"),
        *("--web.listen-address=127.0.0.1:0", "--cluster.listen-address=", "--web.route-prefix=/am"),
    ]
    log = tmp_path / "log"
    with Listener() as pager, log.open("w") as errors:
        config = yaml.safe_load(CONFIGURATION)
        config["route"] |= {"group_wait": "100ms", "group_interval": "1s"}
        config["receivers"][1]["webhook_configs"] = [{"url": pager.url}]
        (tmp_path / "config.yml").write_text(yaml.safe_dump(config))
        with subprocess.Popen(command, cwd=tmp_path, stderr=errors) as server:
            try:
                address = wait_for(lambda: re.search(r'"Listening on" address=(\S+)\n', log.read_text()))[1]
                yield SimpleNamespace(
                    url=f"https://fleet:s3%2Fcret@{address}/am", address=address, pages=pager.requests
                )
            finally:
                server.kill()


def active(manager, query=""):
    connection = http.client.HTTPSConnection(manager.address, timeout=120)
    authorization = "Basic " + base64.b64encode(f"fleet:{PASSWORD}".encode()).decode()
    connection.request("GET", f"/am/api/v2/alerts{query}", headers={"Authorization": authorization})
    alerts = json.load(connection.getresponse())
    connection.close()
    return alerts


def test_a_dead_leaf_pages_once_and_is_resolved(manager, tmp_path):
    assert send(tmp_path, manager.url, LEAF).sent == 1
    wait_for(lambda: manager.pages)
    for hosts in (range(20), (1, 2)):
        assert send(tmp_path, manager.url, hosts, "another message").problem is None
    assert [alert["annotations"]["hosts"] for alert in active(manager)] == ["n[1-2]"]
    assert send(tmp_path, manager.url).resolved == 1
    assert active(manager) == []
    wait_for(lambda: manager.pages[-1].body["status"] == "resolved")
    told = [[(each["status"], each["labels"]["name"]) for each in page.body["alerts"]] for page in manager.pages]
    assert told == [[("firing", "leaf0")], [("resolved", "leaf0")]]


def test_writing_the_report_opens_and_resolves_an_incident(manager, tmp_path):
    morning = Morning(tmp_path, size=8, fabric=("leaf1", "spine"))
    for host in morning.hosts:
        morning.check(host, RdmaLink=down(0))
    report, summary = reported(morning.run(), alertmanager_url=manager.url)
    assert (report["alerts"]["status"], "1 firing, 1 newly sent, 0 resolved" in summary) == ("delivered", True)
    (alert,) = wait_for(lambda: manager.pages)[0].body["alerts"]
    assert (alert["labels"]["tier_0"], alert["annotations"]["hosts"]) == ("leaf1", "n[1-8]")
    assert not [file for file in morning.run().state.rglob("*") if file.is_file() and "s3%2F" in file.read_text()]

    for host in morning.hosts:
        morning.check(host)
    assert "0 firing, 0 newly sent, 1 resolved" in reported(morning.run(), alertmanager_url=manager.url)[1]
    wait_for(lambda: len(manager.pages) > 1)
    assert [page.body["status"] for page in manager.pages] == ["firing", "resolved"]


def test_an_incident_that_alertmanager_missed_still_pages(manager, tmp_path, monkeypatch):
    assert "HTTP 401" in send(tmp_path, manager.url.replace("s3%2F", "wrong"), LEAF).problem
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "refused" in send(tmp_path, f"http://127.0.0.1:{closed.getsockname()[1]}").problem
    with monkeypatch.context() as untrusting:
        untrusting.delenv("SSL_CERT_FILE")
        assert "certificate verify failed" in send(tmp_path, manager.url).problem
    assert send(tmp_path, manager.url).sent == 1
    (alert,) = wait_for(lambda: manager.pages)[0].body["alerts"]
    assert (alert["status"], alert["annotations"]["outcome"]) == ("firing", "It is over.")


def test_incidents_quiet_only_the_node_alerts_that_they_explain(manager, tmp_path):
    send(tmp_path, manager.url, [*LEAF, 40])
    faults = [("n1", "RdmaLink", 0), ("n2", "GpuEcc", 0), ("n40", "RdmaLink", 1), ("n41", "RdmaLink", 1)]
    labels = (
        {"alertname": "RackwiseNodeFault", "host": host, "check": check}
        | {"label_fabric_topograph_run_tier_0": f"leaf{leaf}"}
        for host, check, leaf in faults
    )
    assert post_alerts([manager.url], [{"labels": each} for each in labels]) == []
    query = "?inhibited=false&filter=alertname%3DRackwiseNodeFault"
    wait_for(lambda: sorted(alert["labels"]["host"] for alert in active(manager, query)) == ["n2", "n41"])


def test_texts_stay_text(manager, tmp_path):
    text = HOSTILE[2] + "{{ .Status }}"
    odd = {"placement": Placement(rack=text + "\ud800\n")}
    assert send(tmp_path, manager.url, [3], text, n3=odd).problem is None
    (alert,) = active(manager)
    assert (alert["labels"]["rack"].rstrip(), alert["annotations"]["description"]) == (text, text)


def test_amtool_accepts_the_manuals_configuration(tmp_path):
    (path := tmp_path / "config.yml").write_text(CONFIGURATION)

    def amtool(*words):
        return subprocess.run([installed("amtool"), *words], capture_output=True, text=True, check=True).stdout.strip()

    assert "2 inhibit rules" in amtool("check-config", path)
    route = ("config", "routes", "test", f"--config.file={path}")
    assert amtool(*route, "alertname=RackwiseIncident", "severity=critical") == "pager"
    assert amtool(*route, "alertname=RackwiseNodeFault", "severity=info") == "chat"
