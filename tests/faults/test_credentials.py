"""Credentials reach their server, and no message."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd_release import read_program
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes.access import load_access
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes.api import Api
from support.node import install_tool

SECRET = "hunter2"
KEY = f"-----BEGIN PRIVATE KEY-----\n{SECRET}"
PROTOCOL = "client.authentication.k8s.io/v1"


@pytest.fixture
def server():
    """It redirects /moved, refuses all else, and notes each request's credentials."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers["Authorization"])
            self.send_response(302 if self.path.startswith("/moved") else 401)
            self.send_header("Location", f"/mirror?signature={SECRET}")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as opened:
        threading.Thread(target=opened.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{opened.server_port}", seen
        opened.shutdown()


def kubeconfig(folder, cluster, user):
    config = {
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "me", "user": user}],
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "me"}}],
    }
    (folder / "config").write_text(json.dumps(config))
    return str(folder / "config")


def test_an_archives_password_goes_to_its_server_alone(server):
    address, seen = server
    with pytest.raises(RackwiseError, match=r"npd_archive: HTTP Error 401$"):
        read_program(f"http://Aladdin:open%20sesame@{address}/moved?token={SECRET}", "sha256:0")
    assert seen == ["Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==", None]  # the example of RFC 7617


@pytest.mark.parametrize(
    ("cluster", "user"),
    [
        ({"server": "http://{}"}, {"token": SECRET}),
        ({"server": "http://{}"}, {"token": f"{SECRET}\nx"}),
        ({"server": f"http://me:{SECRET}@{{}}"}, {}),
        ({"server": f"http://:{SECRET}@{{}}"}, {}),
        ({"server": f"http://{{}}/?token={SECRET}"}, {}),
        ({"server": "http://{}", "proxy-url": f"socks5://me:{SECRET}@{{}}"}, {}),
        ({"server": "https://{}"}, {"client-key": KEY}),
        ({"server": "https://{}"}, {"client-key": base64.b64encode(KEY.encode()[:27]).decode() + SECRET}),
        (
            {"server": "http://{}"},
            {"exec": {"apiVersion": PROTOCOL, "command": "sh", "args": ["-c", f"echo {SECRET} >&2; exit 1"]}},
        ),
    ],
)
def test_a_kubeconfigs_secrets_are_in_no_message(server, tmp_path, caplog, cluster, user):
    path = kubeconfig(tmp_path, {key: value.format(server[0]) for key, value in cluster.items()}, user)
    with pytest.raises(RackwiseError) as error:
        Api(path, "c", 60).get("/api")
    assert SECRET not in f"{error.value} {caplog.text}"


def test_an_exec_plugin_has_a_deadline(tmp_path):
    install_tool(tmp_path, "plugin", "exec sleep 600")
    user = {"exec": {"apiVersion": PROTOCOL, "command": str(tmp_path / "plugin")}}
    with pytest.raises(RackwiseError, match=r"exec plugin gave no answer within 0\.2 s"):
        load_access(kubeconfig(tmp_path, {"server": "http://127.0.0.1:1"}, user), "c", 0.2)
