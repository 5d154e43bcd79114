"""Writes the fleet's report, once, from the inventory and the stored records."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from ..module_utils._node.base.values import as_name
from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.fleet_action import FleetAction, about, one_at_a_time
from ..plugin_utils._fleet.inputs.times import now
from ..plugin_utils._fleet.model.placement import Located
from ..plugin_utils._fleet.report.assemble import assemble, narrowed
from ..plugin_utils._fleet.report.digest import report_summary
from ..plugin_utils._fleet.report.exports import plain_report, sheets
from ..plugin_utils._fleet.report.model import FleetReport
from ..plugin_utils._fleet.report.page import render_page
from ..plugin_utils._fleet.report.settings import read_report_settings
from ..plugin_utils._fleet.state.changes import read_history_days
from ..plugin_utils._fleet.state.orphans import find_orphans
from ..plugin_utils._fleet.state.placements import load_placements
from ..plugin_utils._fleet.steps.fleet_settings import read_fleet_settings


class ActionModule(FleetAction):
    @one_at_a_time
    def act(self) -> Result:
        settings = read_report_settings(self.variables)
        hosts = self.select(settings.fleet, "rackwise_fleet_hosts")
        since = settings.since or now() - timedelta(days=read_history_days(self.variables))
        report = replace(
            assemble(self.state, self._located(hosts), settings, since),
            slurm_names={self._slurm_name(host): host for host in hosts},
            orphans=tuple(find_orphans(self.state, self.hosts_matching("all"))),
            notes=tuple(dict.fromkeys(self.state.warnings)),
        )
        if settings.hostlist and settings.hosts:
            report = narrowed(report, settings.hostlist, settings.hosts)
        self._store(report, settings.name)
        page = self.state.path(f"{settings.name}.html")
        summary = report_summary(report, f"would be {page}" if self.state.check_mode else page)
        self.show(summary)
        counts = {"hosts": report.hosts, "incidents": report.problems, "outliers": report.outliers}
        return {"summary": summary, **self.stats("report", {name: len(each) for name, each in counts.items()})}

    def _located(self, hosts: Sequence[str]) -> Mapping[str, Located]:
        """The places that Slurm and the labels have. Hosts that ``topology`` has yet to see are located here."""
        stored = load_placements(self.state)
        if not all(host in stored for host in hosts):
            stored = {**self.locate(read_fleet_settings(self.variables)).located, **stored}
        return {host: stored[host] for host in hosts}

    def _slurm_name(self, host: str) -> str:
        with about(host):
            return self.host_variables(host).variables.get("slurm_name", as_name, host)

    def _store(self, report: FleetReport, name: str) -> None:
        """Only the sheets without last-seen times count as a change."""
        plain = plain_report(report)
        self.state.write_text(f"{name}.html", render_page(report), counts=False)
        self.state.write(f"{name}.json", plain, counts=False)
        for subject, text in sheets(plain).items():
            self.state.write_text(f"{name}-{subject}.csv", text, counts=subject != "hosts")
