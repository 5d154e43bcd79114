"""Runs a source as the planner does, from variables and a list of hosts."""

import json
from collections import defaultdict

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.host_index import HostIndex
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.members import Member
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.registry import SOURCES
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.survey import Survey


def variables(**values):
    return Variables({f"rackwise_{name}": value for name, value in values.items()}.get)


def member(name, **fields):
    return Member(name, name, name, Placement(), **fields)


def find(source, hosts, state=None, previous=None, **values):
    """``hosts`` are members, or names in a list or a string."""
    given = hosts.split() if isinstance(hosts, str) else hosts
    members = [
        member(host, lldp_interfaces=variables(**values).lldp_interfaces) if isinstance(host, str) else host
        for host in given
    ]
    index = HostIndex(each.identity() for each in members)
    survey = Survey(members, index, state or State("/nonexistent", check_mode=True), previous or {})
    return SOURCES[source](variables(**values))(survey)


def saved(folder, name, content):
    """The path of a new file that holds text, bytes or JSON."""
    text = content if isinstance(content, (str, bytes)) else json.dumps(content)
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return str(folder / name)


def groups(finding, tier=0):
    """The hosts below each switch of a tier, each group as one string."""
    below = defaultdict(list)
    for host, place in sorted(finding.placements.items()):
        below[place.fabric[tier]].append(host)
    return sorted(map(" ".join, below.values()))


def fabrics(finding):
    return {host: " ".join(place.fabric) for host, place in finding.placements.items()}
