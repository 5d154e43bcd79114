"""Credentials, and writes that race with someone else's, against a real API server."""

import base64
import json
from pathlib import Path

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes.api import Api
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes.nodes import (
    Takeover,
    label_nodes,
    list_nodes,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes.outcome import Outcome

LEAF, SPINE = "network.topology.nvidia.com/leaf", "network.topology.nvidia.com/spine"
PROTOCOL = "client.authentication.k8s.io/v1"


def embedded(path):
    return base64.b64encode(Path(path).read_bytes()).decode()


def connect(cluster, folder, user=None):
    server = {
        "server": cluster.server["server"],
        "certificate-authority-data": embedded(cluster.server["certificate-authority"]),
    }
    config = {
        "clusters": [{"name": "lab", "cluster": server}],
        "users": [{"name": "me", "user": user or {"token": cluster.tokens["admin"]}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "me"}}],
    }
    (folder / "kubeconfig").write_text(json.dumps(config))
    return Api(str(folder / "kubeconfig"), "lab", 60)


def plugin(folder, *statuses):
    """Each call takes the next answer out of the file ``answers``."""
    answers = ({"apiVersion": PROTOCOL, "kind": "ExecCredential", "status": status} for status in statuses)
    (folder / "answers").write_text("".join(f"{json.dumps(answer)}\n" for answer in answers))
    (folder / "plugin").write_text("#!/bin/sh\nhead -n 1 answers && sed -i 1d answers\n")
    (folder / "plugin").chmod(0o755)
    return {"exec": {"apiVersion": PROTOCOL, "command": "./plugin"}}


def label(api, nodes, wanted, mode="keep"):
    outcome = Outcome(check_mode=False)
    label_nodes(api, nodes, wanted, Takeover(mode), outcome)
    return outcome


@pytest.mark.parametrize("form", ["files", "embedded", "plugin"])
def test_a_client_certificate(cluster, tmp_path, form):
    certificate, key = cluster.folder / "client.crt", cluster.folder / "key"
    users = {
        "files": {"client-certificate": str(certificate), "client-key": str(key)},
        "embedded": {"client-certificate-data": embedded(certificate), "client-key-data": embedded(key)},
        "plugin": plugin(
            tmp_path, {"clientCertificateData": certificate.read_text(), "clientKeyData": key.read_text()}
        ),
    }
    assert list(list_nodes(connect(cluster, tmp_path, users[form]))) == ["a", "b"]


def test_an_expired_token_is_renewed(cluster, tmp_path):
    api = connect(cluster, tmp_path, plugin(tmp_path, {"token": "expired"}, {"token": cluster.tokens["admin"]}))
    assert list(list_nodes(api)) == ["a", "b"]


def test_a_revoked_user_does_not_run_the_plugin_for_every_node(cluster, tmp_path):
    node = list_nodes(connect(cluster, tmp_path))["a"]
    names = [f"n{number}" for number in range(1000)]
    api = connect(cluster, tmp_path, plugin(tmp_path, *[{"token": "hunter2"}] * 60))
    outcome = label(api, dict.fromkeys(names, node), {name: {"k": "v"} for name in names})
    assert len(outcome.failures) == len(names)
    assert "HTTP 401" in outcome.failure_message()
    assert "hunter2" not in outcome.failure_message()
    assert (tmp_path / "answers").read_text()


def test_a_plugin_that_fails_is_suspected(cluster, tmp_path):
    with pytest.raises(RackwiseError, match="exec plugin may have failed"):
        list_nodes(connect(cluster, tmp_path, plugin(tmp_path)))


@pytest.mark.parametrize(("mode", "leaf"), [("keep", "old"), ("take_over", "new")])
def test_a_node_that_changes_after_it_was_listed(cluster, tmp_path, mode, leaf):
    api = connect(cluster, tmp_path)
    cluster.kubectl("label", "node", "a", f"{LEAF}=old")
    listed = list_nodes(api)
    cluster.kubectl("label", "node", "a", "late=theirs")
    cluster.kubectl("delete", "node", "b")
    outcome = label(api, listed, {name: {LEAF: "new", "late": "ours", "free": "ours"} for name in listed}, mode)
    assert cluster.labels() == {"a": {"theirs": "kept", LEAF: leaf, "late": "theirs", "free": "ours"}}
    assert ("a", "late", "kubectl-label") in outcome.conflicts
    assert outcome.failure_message() == "b: the Node was deleted during the run"


def test_removing_topographs_keys_spares_nfds_and_an_absent_hosts(cluster, tmp_path):
    api = connect(cluster, tmp_path)
    cluster.kubectl("label", "nodes", "--all", f"{LEAF}=old")
    cluster.kubectl("label", "node", "a", f"{SPINE}=s", "--field-manager=nfd-master")
    label(api, list_nodes(api), {"a": {}, "b": None}, "remove")
    assert cluster.labels() == {"a": {"theirs": "kept", SPINE: "s"}, "b": {"theirs": "kept", LEAF: "old"}}
