"""What an alert says: labels, which identify and route it, and annotations, which follow the incident."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from .....module_utils._node.base.table import cell
from .....module_utils._node.health.outputs.textfile import as_metric_labels
from ...inputs.hostlist import abridge, counted
from ...model.placement import Placement
from ..host_view import HostView
from ..model import Problem
from ..wording import cause_of

ALERT_NAME = "RackwiseIncident"
_LONGEST_TEXT = 1000
_MOST_TERMS = 40


def is_critical(problem: Problem) -> bool:
    return problem.is_enforced or len(problem.incident.hosts) > 1


def alert_labels(
    problem: Problem, hosts: Mapping[str, HostView], fleet: str, topology_keys: Collection[str]
) -> dict[str, str]:
    """The places are those of the whole component, so they don't depend on which of its hosts failed first."""
    incident = problem.incident
    members = [hosts[name] for name in (*incident.hosts, *incident.exposed) if name in hosts]
    topology = _common([{key: host.labels[key] for key in topology_keys if key in host.labels} for host in members])
    labels = {
        "alertname": ALERT_NAME,
        "fleet": fleet,
        "check": incident.check,
        "scope": incident.scope,
        "name": incident.name,
        "severity": "critical" if is_critical(problem) else "warning",
        **({"host": incident.name} if incident.scope == "host" else {}),
        **_common([_places(place) for place in {host.placement for host in members}]),
        **as_metric_labels(topology),
    }
    return {name: _one_line(value) for name, value in labels.items() if value}


def alert_annotations(problems: Sequence[Problem]) -> dict[str, str]:
    """``problems`` are all that is left of one incident, the widest first."""
    first = problems[0]
    incident = first.incident
    hosts = [host for problem in problems for host in problem.incident.hosts]
    place = abridge(hosts)
    if len(problems) == 1 and incident.scope != "host":
        place = f"{counted(len(hosts), 'host')} of {cause_of(first)}"
    domains = {name: f"{name}: {left} of {size}" for problem in problems for name, left, size in problem.domains}
    annotations = {
        "summary": f"{incident.check} on {place}",
        "description": first.message,
        "action": first.action,
        "hosts": abridge(hosts, _MOST_TERMS),
        "exposed": abridge(incident.exposed, _MOST_TERMS) if incident.exposed else "",
        "leaves": ", ".join(dict.fromkeys(leaf for problem in problems for leaf in problem.leaves)),
        "short_domains": "; ".join(domains.values()),
    }
    return {name: _one_line(value) for name, value in annotations.items() if value}


def _places(place: Placement) -> dict[str, str]:
    named = {"rack": place.rack, "domain": place.domain, "sub_domain": place.sub_domain}
    named |= {f"tier_{tier}": switch for tier, switch in enumerate(place.fabric)}
    return {name: value for name, value in named.items() if value}


def _common(mappings: Sequence[Mapping[str, str]]) -> dict[str, str]:
    first = mappings[0] if mappings else {}
    return {key: value for key, value in first.items() if all(each.get(key) == value for each in mappings)}


def _one_line(text: str) -> str:
    return cell(text[:_LONGEST_TEXT])
