"""Throttling and refusals, from a mock server on the loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.kubernetes import access, api, nodes, outcome


def test_throttling_is_waited_out_and_a_refusal_names_its_node(tmp_path, monkeypatch):
    answers = {"busy": [429, 503, 200], "denied": [403], "fine": [200]}

    class Handler(BaseHTTPRequestHandler):
        def do_PATCH(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status = answers[body["metadata"]["name"]].pop(0)
            self.send_response(status)
            if status == 429:
                self.send_header("Retry-After", "7")
            self.end_headers()
            self.wfile.write(b"{}")

    waits, result = [], outcome.Outcome(check_mode=False)
    monkeypatch.setattr(time, "sleep", waits.append)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        config = {
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
            "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "users": [],
        }
        (tmp_path / "config").write_text(json.dumps(config))
        client = api.Api(str(tmp_path / "config"), "c", 60)
        live = {name: nodes.Node(name, "uid", "1", {}, set(), {}) for name in answers}
        nodes.label_nodes(client, live, {name: {"k": "v"} for name in live}, nodes.Takeover(), result)
        server.shutdown()
    assert (waits[0], len(waits)) == (7, 2)
    assert sorted(change.path for change in result.changes) == ["Node/busy", "Node/fine"]
    assert result.failure_message().startswith("denied: Forbidden")


def test_a_broken_kubeconfig_is_not_quoted(tmp_path):
    (tmp_path / "config").write_text("users: [{token: *hunter2")
    with pytest.raises(RackwiseError, match="not a usable kubeconfig") as error:
        access.load_access(str(tmp_path / "config"), None, 60)
    assert "hunter2" not in str(error.value)
