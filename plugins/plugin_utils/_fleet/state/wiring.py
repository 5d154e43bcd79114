"""``wiring.json``: the leaf that each port was last seen cabled to. Hosts that are cabled alike share an entry."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from typing import Any, NamedTuple

from ..inputs.decode import decode
from ..inputs.hostlist import in_order
from ..model.plugs import Plug, Plugged, in_port_order
from ..model.source_answer import SourceAnswer
from .folder import State

FILE = "wiring.json"

Wiring = Mapping[str, Mapping[str, Plugged]]  # by source, and then by host


class _SeenCables(NamedTuple):
    source: str
    group: str
    hosts: tuple[str, ...]
    plugs: tuple[Plug, ...]


class _Stored(NamedTuple):
    cablings: tuple[_SeenCables, ...]


def read_wiring(data: dict[str, Any]) -> Wiring:
    wiring: dict[str, dict[str, Plugged]] = {}
    for entry in decode(_Stored, data, "wiring").cablings:
        wiring.setdefault(entry.source, {}).update(dict.fromkeys(entry.hosts, Plugged(entry.group, entry.plugs)))
    return wiring


def store_wiring(state: State, findings: Mapping[str, SourceAnswer], forget: Set[str], absent: Set[str]) -> None:
    """The ``absent`` hosts have left the inventory, and are not retired."""
    last = state.load_or_set_aside(FILE, read_wiring) or {}
    alike = defaultdict(list)
    for source, finding in findings.items():
        known = {host: plugged for host, plugged in last.get(source, {}).items() if host not in forget}
        away = {host: known[host] for host in known.keys() & absent}
        for host, plugged in (away | dict(_updated(known, finding))).items():
            alike[source, plugged].append(host)
    entries = [
        {"source": source, "group": group, "hosts": in_order(hosts), "plugs": [plug._asdict() for plug in plugs]}
        for (source, (group, plugs)), hosts in sorted(alike.items(), key=lambda item: (item[0][0], min(item[1])))
    ]
    if entries:
        state.write(FILE, {"cablings": entries})
    else:
        state.write_text(FILE, None)


def _updated(last: Mapping[str, Plugged], finding: SourceAnswer) -> Iterator[tuple[str, Plugged]]:
    for host in finding.wiring.keys() | (last.keys() & finding.undecided):
        before, seen = last.get(host), finding.wiring.get(host)
        if before and seen != before:
            seen = _with_unseen(seen or before._replace(plugs=()), before)
        if seen:
            yield host, seen


def _with_unseen(seen: Plugged, before: Plugged) -> Plugged:
    """A dead leaf's cables are in no dump, just when they matter. A host with none of its old leaves has moved."""
    if seen.plugs and {plug.leaf for plug in seen.plugs}.isdisjoint(plug.leaf for plug in before.plugs):
        return seen
    unseen = [
        old._replace(is_rail=False)
        for old in before.plugs
        if not any(plug.is_on(old.name, old.address, old.port) for plug in seen.plugs)
    ]
    return seen._replace(plugs=in_port_order([*seen.plugs, *unseen]))


def load_wiring(state: State) -> Wiring:
    return state.load_or_warn(FILE, read_wiring, "rails are not compared until the topology playbook has run") or {}
