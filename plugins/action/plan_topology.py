"""Works out the whole fleet's placements and layouts, once, from the inventory and the stored records."""

from __future__ import annotations

import json
from dataclasses import replace

from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.fleet_action import FleetAction, one_at_a_time
from ..plugin_utils._fleet.report.stats import topology_stats
from ..plugin_utils._fleet.report.summary import summarise
from ..plugin_utils._fleet.slurm.site.proposal import propose, propose_nodes
from ..plugin_utils._fleet.slurm.site.topologies import placements_by_topology
from ..plugin_utils._fleet.state.orphans import find_orphans
from ..plugin_utils._fleet.steps.fleet_settings import read_fleet_settings
from ..plugin_utils._fleet.topology.locating import store_fleet


class ActionModule(FleetAction):
    @one_at_a_time
    def act(self) -> Result:
        settings = read_fleet_settings(self.variables)
        fleet = self.locate(settings)
        placements = placements_by_topology(settings.topologies, fleet.members, fleet.placements, self.select)
        installs = any(member.slurm_enabled for member in fleet.members)
        # The layouts come first, so that a refusal leaves the last placements too.
        proposal = propose(settings.topologies, placements, self.state, installs)
        if settings.node_files:
            notes = propose_nodes(self.slurm_hosts(fleet, settings), settings.node_files, self.state)
            proposal = replace(proposal, notes=(*proposal.notes, *notes))
        store_fleet(fleet, settings, self.state)
        orphans = find_orphans(self.state, self.hosts_matching("all"))
        stats = self.stats("topology", topology_stats(fleet, proposal))
        result: Result = {**stats, "summary": summarise(fleet, proposal, self.state, orphans)}
        if self.state.check_mode:  # nothing was stored, and a structure this large would slow every later task
            result["labels_json"] = json.dumps(fleet.labels(settings.label_schemes))
        return result
