"""Synthetic fleets of two leaves, whose incidents the report's own code finds."""

import json
import threading
from dataclasses import replace
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Verdict
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.times import now
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.alerts.sending import send_alerts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.host_view import HostView
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.incidents import Thresholds
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.model import FleetReport
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.problems import find_problems
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.wiring import load_wiring

LEAF = range(32)
ACCEPTED = b"HTTP/1.0 200 OK\r\n\r\n"
UNAVAILABLE = b"HTTP/1.0 503 Service Unavailable\r\n\r\n"


def send(folder, url, down=(), message="the port is down", *, hours=0, check_mode=False, edit=None, **changes):
    """One run, in which RdmaLink has a fault on the hosts numbered ``down``. Each of 32 has a leaf, of 8 a rack."""
    hosts = {}
    for number in range(64):
        leaf = f"leaf{number // 32}"
        verdict = Verdict("fault", message, "check-link") if number in down else Verdict("pass", "")
        host = HostView(
            f"n{number}",
            "fault" if number in down else "healthy",
            Placement((leaf, "spine"), rack=f"rack{number // 8}"),
            labels={"fabric.topograph.run/tier-0": leaf, "example.com/feature": "true"},
            checks={"RdmaLink": verdict},
        )
        hosts[host.name] = replace(host, **changes.get(host.name, {}))
    hosts = edit(hosts) if edit else hosts
    state, time = State(str(folder), check_mode), now() + timedelta(hours=hours)
    problems = find_problems(hosts, load_wiring(state), Thresholds(), timedelta(hours=1))
    variables = Variables({"rackwise_alertmanager_url": url, "rackwise_state_dir": str(folder)}.get)
    return send_alerts(FleetReport(time, time, tuple(hosts.values()), tuple(problems)), state, variables)


class Listener(ThreadingHTTPServer):
    """Keeps what is posted to it on loopback. ``reply`` is the raw answer; with None it trickles one for ever."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.requests, self.closing = f"http://127.0.0.1:{self.server_port}", [], threading.Event()
        self.reply = ACCEPTED
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        while self.server.reply is None and not self.server.closing.wait(0.02):
            self.wfile.write(b"H")
        self.wfile.write(self.server.reply or b"")
