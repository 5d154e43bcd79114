"""Runs the topology step on saved files, and gives what the report would see."""

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.members import read_member
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.wiring import load_wiring
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.locating import locate_fleet, store_fleet


def survey(folder, hosts, text, source="infiniband", records=None, **others):
    """The stored wiring, and the placements."""
    (folder / "input").write_text(text)
    variables = Variables({f"rackwise_{source}_files": str(folder / "input"), **others}.get)
    members = [read_member(host, variables)._replace(record=(records or {}).get(host)) for host in hosts]
    state = State(str(folder / "state"))
    fleet = locate_fleet(members, variables, state)
    store_fleet(fleet, lambda _host: (), variables.topology_forget, state)
    return load_wiring(state), fleet.placements
