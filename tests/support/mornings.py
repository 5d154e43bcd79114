"""Synthetic state folders, and the report that the real step makes of them."""

import csv
import functools
import html
import json
import re
from datetime import timedelta

from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.judging import sum_up
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Entity, Finding, plain_report
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.times import now, stamp
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Located, Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.facts import store_record
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State, host_file
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.health import store_health
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.placements import store_placements
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.report import write_report

from .engine import PretendRun
from .node import model, read
from .reports import PASS, report


@functools.cache
def h100():
    return read(model("h100")).facts


def ecc(slot, message="1 uncorrectable ECC error", action="reset", status="fault"):
    gpu = Entity("gpu", f"0000:{slot:02x}:00.0", serial=f"S{slot}")
    return sum_up([Finding(status, message, action, gpu)], "")


def down(*rails):
    nics = (Entity("nic", name=f"mlx5_{rail}") for rail in rails)
    return sum_up([Finding("fault", "the port is down", "check-link", nic) for nic in nics], "")


class Morning:
    """Hosts n1 and up are s1 and up in Slurm. They are well, in one domain, and in one group of eight leaves."""

    def __init__(self, folder, size=4, per_rack=4, fabric=("leaf-n1",)):
        self.hosts = {f"n{number}": {"slurm_name": f"s{number}"} for number in range(1, size + 1)}
        self.folder, self.state = folder, State(str(folder / "state"))
        places = {
            host: Located(Placement(fabric, "d", None, f"r{index // per_rack}"), {"rack": "inventory"})
            for index, host in enumerate(self.hosts)
        }
        store_placements(self.state, places)
        for host in self.hosts:
            self.check(host)

    def check(self, host, days_ago=0, **checks):
        verdicts = plain_report(report(**{"GpuEcc": PASS, "RdmaLink": PASS, **checks}))
        store_health(self.state, host, verdicts, {}, stamp(now() - timedelta(days=days_ago)))

    def discover(self, host):
        store_record(self.state, host, h100())

    def silence(self, host):
        self.state.write(host_file(host, "silent.json"), {"since": stamp(now())})

    def cable(self, leaf_of=lambda _host, rail: f"sw{rail}", rails=8):
        def plugs(host):
            return [{"leaf": leaf_of(host, rail), "name": f"mlx5_{rail}", "is_rail": True} for rail in range(rails)]

        cablings = [
            {"source": "lldp", "group": "leaf-n1", "hosts": [host], "plugs": plugs(host)} for host in self.hosts
        ]
        self.state.write("wiring.json", {"cablings": cablings})

    def run(self):
        return PretendRun(self.folder, self.hosts)

    def report(self):
        self.result = self.run().once(write_report)
        assert "failed" not in self.result, self.result
        self.summary = " ".join(" ".join(self.result["summary"]).split())
        self.html = self.state.text("report.html")
        markup = re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", self.html)
        self.text = " ".join(html.unescape(markup).split())
        return json.loads(self.state.text("report.json"))

    def sheet(self, subject):
        with open(self.state.path(f"report-{subject}.csv"), encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
