"""Whether a real NPD's log tells the role that the conditions have arrived. A file stands in for the journal."""

import socket

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health import npd_watch
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.install import systemd
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError


@pytest.fixture
def started(detector, monkeypatch):
    monkeypatch.setattr(systemd, "unit_property", lambda unit, name: "1")
    monkeypatch.setattr(systemd, "is_active", lambda unit: detector.process.poll() is None)
    monkeypatch.setattr(systemd, "log_lines", lambda invocation, most: detector.log().splitlines()[-most:])
    monkeypatch.setattr(npd_watch, "_PATIENCE_SECONDS", 2)
    return npd_watch.StartedNpd("npd.service")


@pytest.mark.parametrize("arguments", [(), ("--vmodule", "plugin=3")])
def test_the_wait_ends_with_the_conditions_on_the_node(detector, cluster, started, arguments):
    detector.start(cluster.server, cluster.tokens["admin"], arguments)
    assert started.await_conditions(detector.monitors, 60) == cluster.server["server"]
    assert detector.conditions(cluster)["GpuCount"]["status"] == "True"
    assert started.refusal() is None
    assert cluster.tokens["admin"] not in detector.log()


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        ("token", "Unauthorized"),
        ("rights", 'User "guest" cannot patch resource "nodes/status"'),
        ("port", "connection refused"),
        ("authority", "x509: certificate signed by unknown authority"),
        ("name", 'nodes "stranger" not found'),
    ],
)
def test_a_refusal_fails_with_npds_reason(detector, cluster, started, trouble, reason):
    token = {"token": "revoked", "rights": cluster.tokens["guest"]}.get(trouble, cluster.tokens["admin"])
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        servers = {
            "port": cluster.server | {"server": f"https://127.0.0.1:{closed.getsockname()[1]}"},
            "authority": {"server": cluster.server["server"]},
        }
        detector.start(
            servers.get(trouble, cluster.server), token, ["--hostname-override=stranger"] * (trouble == "name")
        )
        with pytest.raises(RackwiseError, match=f"NPD says: failed to update node conditions: .*{reason}"):
            started.await_conditions(detector.monitors, 60)
    assert reason in started.refusal()
    assert detector.conditions(cluster) == {}


@pytest.mark.parametrize(
    ("argument", "reason"),
    [
        ("--no-such-flag", "unknown flag: --no-such-flag"),
        ("--apiserver-override={server}?inClusterConfig=false&auth=/nowhere", "/nowhere: no such file"),
        ("--config.custom-plugin-monitor=/nowhere.json", "Failed to read configuration file"),
    ],
)
def test_an_npd_that_ends_has_its_last_words_told(detector, cluster, started, argument, reason):
    detector.start(cluster.server, cluster.tokens["admin"], [argument.format_map(cluster.server)])
    with pytest.raises(RackwiseError, match=f"does not stay up .* NPD says: .*{reason}"):
        started.await_conditions(detector.monitors, 60)
