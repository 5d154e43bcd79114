"""Proxies, retries and TLS, against a mock server on the loopback that also plays the proxy."""

import base64
import contextlib
import json
import os
import ssl
import subprocess
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes import api

DROPPED = None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path.startswith("http://"), self.headers["Proxy-Authorization"]))
        self.server.headers = self.headers
        answer = self.server.answers.pop(0) if self.server.answers else (200, "")
        if answer is not DROPPED:
            self.send_response(answer[0])
            self.send_header("Retry-After", answer[1])
            self.end_headers()
            self.wfile.write(b"{}")


@contextlib.contextmanager
def serving(*answers, host="127.0.0.1", tls=None):
    with ThreadingHTTPServer((host, 0), Handler) as server:
        server.answers, server.seen, server.address = list(answers), [], f"{host}:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    return waits


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """A key and its certificate for the name ``cluster.test``, which serve the server, the client and the authority."""
    path = tmp_path_factory.mktemp("tls") / "both.pem"
    command = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=me -addext subjectAltName=DNS:cluster.test"
    subprocess.run([*command.split(), "-keyout", path, "-out", path], check=True, capture_output=True)
    return path


def connect(folder, cluster, user=None):
    config = {
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "me", "user": user or {}}],
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "me"}}],
    }
    (folder / "config").write_text(json.dumps(config))
    return api.Api(str(folder / "config"), "c", 60)


def server_tls(pem):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    return tls


@pytest.mark.parametrize(
    ("host", "no_proxy", "seen"),
    [
        ("127.0.0.2", "", (True, "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==")),  # the example of RFC 7617
        ("127.0.0.2", "127.0.0.0/8", (False, None)),
        ("127.0.0.1", "", (False, None)),
    ],
    ids=["password", "excepted", "localhost"],
)
def test_the_environments_proxy(tmp_path, monkeypatch, host, no_proxy, seen):
    with serving(host=host) as server:
        monkeypatch.setenv("HTTP_PROXY", f"http://Aladdin:open%20sesame@{server.address}")
        monkeypatch.setenv("NO_PROXY", no_proxy)
        connect(tmp_path, {"server": f"http://{server.address}"}).get("/api")
    assert server.seen == [seen]


def test_the_kubeconfigs_proxy_knows_no_exceptions(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    with serving() as server:
        connect(tmp_path, dict.fromkeys(["server", "proxy-url"], f"http://{server.address}")).get("/api")
    assert server.seen == [(True, None)]


def test_a_wait_is_bounded_and_an_odd_one_passed_over(tmp_path, waits):
    with serving((429, "86400"), (503, "soon"), DROPPED) as server:
        assert connect(tmp_path, {"server": f"http://{server.address}"}).get("/api") == {}
    assert waits == [30, 0.2, 0.4]


@pytest.mark.parametrize(("answer", "message"), [((503, ""), r"\(HTTP 503\)$"), (DROPPED, "^no answer from http")])
def test_a_server_that_keeps_failing_is_given_up(tmp_path, answer, message):
    with serving(*[answer] * 100) as server:
        client = connect(tmp_path, {"server": f"http://{server.address}"})
        for expected in [message] * 32 + ["not tried"]:
            with pytest.raises(api.ApiError, match=expected):
                client.get("/api")
    assert len(server.seen) == 8 * 6 + 24


def test_embedded_keys_outlast_their_files(tmp_path, monkeypatch, pem):
    made, make = [], tempfile.mkstemp
    monkeypatch.setattr(tempfile, "mkstemp", lambda **options: made.append(make(**options)) or made[-1])
    tls, data = server_tls(pem), base64.b64encode(pem.read_bytes()).decode()
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.load_verify_locations(pem)
    with serving(tls=tls) as server:
        client = connect(
            tmp_path,
            {
                "server": f"https://{server.address}",
                "certificate-authority-data": data,
                "tls-server-name": "cluster.test",
            },
            {"client-certificate-data": data, "client-key-data": data},
        )
        assert {os.path.exists(path) for __, path in made} == {False}
        assert client.get("/api") == client.get("/api") == {}  # the mock closes each connection


@pytest.mark.filterwarnings("ignore:Unverified HTTPS request")
def test_a_certificate_is_checked_unless_the_kubeconfig_says_not_to(tmp_path, pem):
    with serving(tls=server_tls(pem)) as server:
        cluster = {"server": f"https://{server.address}"}
        for half, cause in (
            ({"tls-server-name": "cluster.test"}, "CERTIFICATE_VERIFY_FAILED"),
            ({"certificate-authority": str(pem)}, "doesn't match"),
            ({"certificate-authority": str(pem), "tls-server-name": "other.test"}, "doesn't match"),
        ):
            with pytest.raises(api.ApiError, match=f"^no TLS connection to .*{cause}"):
                connect(tmp_path, cluster | half).get("/api")
        assert connect(tmp_path, cluster | {"insecure-skip-tls-verify": True}).get("/api") == {}


def test_a_kubeconfigs_token_does_not_leave_the_host_in_the_clear(tmp_path):
    with serving((403, "")) as proxy:
        cluster = {"server": "http://cluster.test", "proxy-url": f"http://{proxy.address}"}
        with pytest.raises(api.ApiError, match="credentials only over https"):
            connect(tmp_path, cluster, {"token": "hunter2", "as": "jane", "as-groups": ["a", "b"]}).get("/api")
    assert (proxy.headers["Authorization"], proxy.headers.get_all("Impersonate-Group")) == (None, ["a", "b"])


@pytest.mark.parametrize(
    ("no_proxy", "seen"), [("", (True, "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==")), ("127.0.0.0/8", (False, None))]
)
def test_the_proxy_of_kubernetes_cores_variables(monkeypatch, no_proxy, seen):
    with serving() as server:
        given = dict.fromkeys(["HOST", "PROXY"], f"http://{server.address}")
        given |= {"NO_PROXY": no_proxy, "PROXY_HEADERS_PROXY_BASIC_AUTH": "Aladdin:open sesame"}
        for name, value in given.items():
            monkeypatch.setenv(f"K8S_AUTH_{name}", value)
        api.Api(None, None, 60).get("/api")
    assert server.seen == [seen]


def test_a_password_is_sent_as_basic_authentication(tmp_path):
    with serving() as server:
        user = {"username": "Aladdin", "password": "open sesame"}
        connect(tmp_path, {"server": f"http://{server.address}"}, user).get("/api")
    assert server.headers["Authorization"] == "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="
