"""Who the API server takes us for, beside who it takes kubectl for, and under AWX's credential."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes.api import Api
from support.kubernetes_lab import programs

REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
PROTOCOL = "client.authentication.k8s.io/v1"


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("K8S_AUTH_", "KUBECONFIG"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))


def ours(kubeconfig=None, context=None):
    path = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
    return Api(kubeconfig, context, 60)._request("POST", path, {}, REVIEW, accept="application/json")["status"]


def kubectl():
    command = [programs() / "kubectl", "auth", "whoami", "-o", "json"]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)


def write(path, cluster, user):
    config = {
        "current-context": "c",
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
    }
    path.write_text(json.dumps(config, indent="\t"))
    return str(path)


def awx_credential(server, **changes):
    """What AWX's injector sets."""
    given = {
        "HOST": server.server["server"],
        "API_KEY": server.tokens["admin"],
        "VERIFY_SSL": "True",
        "SSL_CA_CERT": server.server["certificate-authority"],
    }
    return {f"K8S_AUTH_{name}": value for name, value in (given | changes).items() if value is not None}


def export(monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(
    ("cluster", "user", "name"),
    [
        ({}, {"as": "zoë"}, "zoë"),
        (
            {},
            {
                "as": "jane",
                "as-uid": "7",
                "as-groups": ["one", "two, with a comma"],
                "as-user-extra": {"example.org/scopes": ["view", "edit"], "100%": ["x"]},
            },
            "jane",
        ),
        ({}, {"as": "", "as-groups": [], "tokenFile": "", "client-certificate-data": ""}, "admin"),
        ({}, {"tokenFile": "guest"}, "guest"),
        ({}, {"token": "", "tokenFile": "guest"}, "guest"),
        ({}, {"tokenFile": "missing"}, "admin"),
        ({"tls-server-name": "kubernetes.default", "insecure-skip-tls-verify": False}, {}, "admin"),
        ({"certificate-authority-data": "", "proxy-url": "", "disable-compression": True}, {}, "admin"),
    ],
)
def test_we_are_who_kubectl_is(server, tmp_path, monkeypatch, cluster, user, name):
    (tmp_path / "guest").write_text(f"{server.tokens['guest']}\n")
    user = {"token": server.tokens["admin"], **user}
    monkeypatch.setenv("KUBECONFIG", write(tmp_path / "config", server.server | cluster, user))
    theirs = json.loads(kubectl().stdout)["status"]
    assert (ours(), theirs["userInfo"]["username"]) == (theirs, name)


@pytest.mark.parametrize(
    ("cluster", "user", "cause"),
    [
        ({}, {"as-groups": ["one"]}, "as-groups is set without a user"),
        ({}, {"as-uid": "7"}, "as-uid is set without a user"),
        ({}, {"as": "jane", "as-groups": "one"}, "as-groups must have its values in a list"),
        ({}, {"as": "jane", "as-user-extra": {"scopes": "view"}}, "as-user-extra must"),
        ({}, {"as": "jane\nImpersonate-Group: x"}, "as must be text"),
        ({}, {"as": 0}, "as must be text"),
        ({}, {"token": "", "username": "me", "password": "x"}, None),
        ({}, {"token": "", "tokenFile": "missing"}, "No such file"),
        ({}, {"token": "", "auth-provider": {"name": "other"}}, "auth-provider gives no token"),
        ({"insecure-skip-tls-verify": "false", "certificate-authority": ""}, {}, "true or false, without quotes"),
        ({"tls-server-name": "other.test"}, {}, "no TLS connection"),
    ],
)
def test_what_kubectl_refuses_is_refused_by_name(server, tmp_path, monkeypatch, cluster, user, cause):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    user = {"token": server.tokens["admin"], **user}
    monkeypatch.setenv("KUBECONFIG", write(tmp_path / "config", server.server | cluster, user))
    assert kubectl().returncode != 0
    with pytest.raises(RackwiseError, match=cause or r"HTTP 40[13]"):
        ours()


@pytest.mark.filterwarnings("ignore:Unverified HTTPS request")
@pytest.mark.parametrize(
    ("cluster", "user"), [({"insecure-skip-tls-verify": True}, {}), ({}, {"username": "me", "password": "x"})]
)
def test_pairs_that_kubectl_refuses_and_the_release_took_still_work(server, tmp_path, cluster, user):
    path = write(tmp_path / "config", server.server | cluster, {"token": server.tokens["admin"], **user})
    assert ours(path)["userInfo"]["username"] == "admin"


def test_a_user_who_acts_as_a_guest_cannot_write(cluster, tmp_path):
    path = write(tmp_path / "config", cluster.server, {"token": cluster.tokens["admin"], "as": "guest"})
    with pytest.raises(RackwiseError, match='User "guest" cannot patch'):
        Api(path, None, 60).merge("/api/v1/nodes/a", {"metadata": {"labels": {"k": "v"}}})
    assert "k" not in cluster.labels()["a"]


def test_in_a_list_the_first_file_wins_and_paths_are_each_files_own(server, tmp_path, monkeypatch):
    (tmp_path / "users").mkdir()
    answer = {"apiVersion": PROTOCOL, "kind": "ExecCredential", "status": {"token": server.tokens["guest"]}}
    (tmp_path / "users/plugin").write_text(f"#!/bin/sh\necho '{json.dumps(answer)}'\n")
    (tmp_path / "users/plugin").chmod(0o755)
    plugin = {"exec": {"apiVersion": PROTOCOL, "command": "./plugin", "interactiveMode": "Never"}}
    files = {
        "empty": "",
        "blank": json.dumps({"current-context": ""}),
        "users/config": json.dumps({"current-context": "guest", "users": [{"name": "guest", "user": plugin}]}),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    paths = [tmp_path / "missing", *(tmp_path / name for name in files), server.kubeconfig]
    monkeypatch.setenv("KUBECONFIG", ":".join(map(str, paths)))
    theirs = json.loads(kubectl().stdout)["status"]
    assert (ours(), theirs["userInfo"]["username"]) == (theirs, "guest")


@pytest.mark.filterwarnings("ignore:Unverified HTTPS request")
def test_the_forms_of_awxs_credential(server, monkeypatch):
    address, token = server.server["server"], server.tokens["admin"]
    keys = {"CERT_FILE": str(server.folder / "client.crt"), "CLIENT_KEY": str(server.folder / "key")}
    for changes, name in (
        ({}, "admin"),
        ({"HOST": f"{address.removeprefix('https://')}/", "API_KEY": f"{token}\n"}, "admin"),
        ({"HOST": address.upper()}, "admin"),
        *(({"VERIFY_SSL": word, "SSL_CA_CERT": None}, "admin") for word in ("False", "no", "0")),
        ({"VALIDATE_CERTS": "false", "SSL_CA_CERT": None}, "admin"),
        ({"API_KEY": None, **keys}, "operator"),
        ({"IMPERSONATE_USER": "jane", "IMPERSONATE_GROUPS": "one,two"}, "jane"),
        ({"HOST": None, "API_KEY": None, "KUBECONFIG": str(server.kubeconfig), "CONTEXT": "guest"}, "guest"),
        ({"HOST": None, "API_KEY": server.tokens["guest"], "KUBECONFIG": str(server.kubeconfig)}, "guest"),
    ):
        with monkeypatch.context() as patch:
            export(patch, awx_credential(server, **changes))
            user = ours()["userInfo"]
        assert user["username"] == name, changes
        assert name != "jane" or user["groups"] == ["one", "two", "system:authenticated"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"SSL_CA_CERT": None}, "CERTIFICATE_VERIFY_FAILED"),
        ({"SSL_CA_CERT": None, "VERIFY_SSL": None}, "CERTIFICATE_VERIFY_FAILED"),
        ({"SSL_CA_CERT": "~/blank"}, "CERTIFICATE_VERIFY_FAILED"),
        ({"SSL_CA_CERT": "~/.kube/config"}, "not a certificate in PEM form"),
        ({"SSL_CA_CERT": "/nowhere"}, r"K8S_AUTH_\* variables: .*/nowhere"),
        ({"VERIFY_SSL": "maybe"}, "K8S_AUTH_VERIFY_SSL must be true or false"),
        ({"API_KEY": "hunter2"}, "HTTP 401"),
        ({"API_KEY": "hunter2\nx"}, "a header can't carry"),
        ({"API_KEY": ""}, "K8S_AUTH_API_KEY is not set"),
        ({"HOST": ""}, "K8S_AUTH_API_KEY is set without K8S_AUTH_HOST"),
        ({"HOST": None, "KUBECONFIG": "users:\n- token: hunter2"}, "K8S_AUTH_KUBECONFIG: the control node has no"),
    ],
)
def test_a_bad_credential_is_named_and_no_kubeconfig_stands_in(server, tmp_path, monkeypatch, changes, cause):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    (tmp_path / "blank").touch()
    (tmp_path / ".kube").mkdir()
    (tmp_path / ".kube/config").write_text(server.kubeconfig.read_text())
    export(monkeypatch, awx_credential(server, **changes))
    with pytest.raises(RackwiseError, match=cause) as error:
        ours()
    assert "hunter2" not in str(error.value)


def test_our_variables_win_and_get_nothing_of_the_credential(server, tmp_path, monkeypatch):
    export(monkeypatch, awx_credential(server))
    assert ours(str(server.kubeconfig), "guest")["userInfo"]["username"] == "guest"
    with pytest.raises(RackwiseError, match="system:anonymous"):
        ours(write(tmp_path / "config", server.server, {}))
    with pytest.raises(RackwiseError, match="K8S_AUTH_HOST is not used, since rackwise_kubernetes_context is set"):
        ours(context="guest")


def test_the_playbooks_use_awxs_credential_and_keep_its_token_nowhere(cluster, fleet):
    del fleet.variables["rackwise_kubernetes_kubeconfig"]
    fleet.variables["rackwise_kubernetes_enabled"] = True
    fleet.environment |= awx_credential(cluster)
    output = fleet.run("site", "-vvvv", "--diff", "--tags", "topology,kubernetes").output
    assert "leaf-a" in cluster.labels()["a"].values()
    output += fleet.run("retire", "-vvvv", "--diff", target="a").output
    assert cluster.labels()["a"] == {"theirs": "kept"}
    files = [
        path.read_bytes() for path in Path(fleet.folder).rglob("*") if path.is_file() and "roots" not in path.parts
    ]
    assert not any(cluster.tokens["admin"].encode() in each for each in [output.encode(), *files])
