"""What the ``records`` lookup gives: stored data, in the forms that the filters take."""

from __future__ import annotations

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_choice
from ....module_utils._node.checks.declared.proposing import propose_expect
from ..inputs.declaring import Value
from ..model.placement import Located, plain_placement
from ..model.plain_layout import plain_layout
from ..state.facts import load_facts, load_labels, load_plain_facts
from ..state.health import load_plain_verdicts
from ..state.layouts import load_layout
from ..state.placements import load_placement, load_placements, load_topology_labels, placed_hosts
from .task import Task

_TERMS = ("placements", "layout", "facts", "verdicts", "labels", "expect")


def look_up(task: Task, term: object, host: str | None, name: str) -> object:
    """``name`` is a layout's."""
    state, term = task.state, as_choice(term, "the term", _TERMS)
    if term == "layout":
        layout = load_layout(state, name).layout
        return plain_layout(_known(layout, task, f"no layout called {name}", "topology"))
    if term == "placements":
        _known(placed_hosts(state), task, "no placements", "topology")
        located = load_placements(state) if host is None else {host: _own_place(task, host)}
        return {each: plain_placement(place) for each, (place, _sources) in located.items()}
    if host is None:
        raise RackwiseError(f"the term {term} needs host=, as in host=inventory_hostname")
    if task.location.host and not task.working_copy.covers([host]):
        raise RackwiseError(f"the records of {host} were not fetched: run rackwise.fleet.fetch_state with records: all")
    if term == "facts":
        return _known(load_plain_facts(state, host), task, f"no facts of {host}", "discover")
    if term == "expect":
        return propose_expect(_known(load_facts(state, host), task, f"no facts of {host}", "discover"))
    if term == "verdicts":
        return _known(load_plain_verdicts(state, host), task, f"no verdicts of {host}", "health")
    labels = _known(load_labels(state, host), task, f"no labels of {host}", "discover")
    return {**labels, **load_topology_labels(state, host)}


def _own_place(task: Task, host: str) -> Located:
    return _known(load_placement(task.state, host), task, f"no placement of {host}", "topology")


def _known(value: Value | None, task: Task, lack: str, playbook: str) -> Value:
    if value is None:
        raise RackwiseError(f"{task.location} has {lack}; the playbook rackwise.fleet.{playbook} makes them")
    return value
