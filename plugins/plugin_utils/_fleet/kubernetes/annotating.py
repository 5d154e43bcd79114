"""Keeps Slinky's annotation on the Nodes. It is a pass of its own, since it follows the topology file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set

from ....module_utils._node.base.atomic import Change
from ..inputs.hostlist import abridge
from ..model.members import Member
from .api import Api, ApiError, in_parallel
from .nodes import Node, apply_ours, list_nodes, retrying
from .outcome import Outcome
from .slinky import Published
from .slinky_spec import SPEC_KEY, places_in


def wanted_specs(
    published: Published, members: Sequence[Member], nodes: Mapping[str, Node], in_run: Set[str]
) -> dict[str, str | None]:
    """Outside the run, an annotation of ours follows the file only for its hosts: others may be another Slurm's.

    A host that has left the inventory keeps its own, unless that would now put it among another rack's hosts.
    """
    hosts = {member.kubernetes_name: member.slurm_name for member in members}
    wanted: dict[str, str | None] = {}
    for name, node in nodes.items():
        host = hosts.get(name, "")
        if name in in_run or (node.our_spec and host in published.specs):
            wanted[name] = published.specs.get(host)
        elif node.our_spec and not host and places_in([node.our_spec]) & published.untrue:
            wanted[name] = None
    return wanted


def annotate_nodes(
    api: Api, nodes: Mapping[str, Node], wanted: Mapping[str, str | None], takes_over: bool, outcome: Outcome
) -> None:
    """None removes the annotation, if it is ours."""
    forbidden: list[str] = []

    def is_due(node: Node) -> bool:
        return _is_due(node, wanted[node.name], takes_over, outcome)

    def annotate(node: Node) -> None:
        if is_due(node):
            # We may have no right to a Node that has nothing of ours, so check mode asks the server.
            if not (outcome.check_mode and (node.our_keys or node.our_spec)):
                forced = node.spec != node.our_spec
                apply_ours(api, node, node.ours, wanted[node.name], forced, dry_run=outcome.check_mode)
            outcome.changes.append(Change(f"Node/{node.name}/annotations", _text(node.spec), _text(wanted[node.name])))

    def attempt(node: Node) -> None:
        with outcome.attempting(node.name):
            try:
                retrying(api, node, annotate)
            except ApiError as error:
                # A site that needs only the file may have no right to Nodes. A stale annotation is a failure.
                if error.status != 403 or node.our_spec:
                    raise
                forbidden.append(node.name)

    if due := {name for name in wanted if is_due(nodes[name])}:
        # An apply must repeat our labels, which this run may just have changed.
        in_parallel(attempt, [node for name, node in list_nodes(api).items() if name in due])
    if forbidden:
        outcome.warnings.append(
            f"{abridge(forbidden)}: {SPEC_KEY} is not set, since we may not patch Nodes; Slinky 1.1 and later need it"
        )


def _is_due(node: Node, spec: str | None, takes_over: bool, outcome: Outcome) -> bool:
    """Notes a conflict if someone else's annotation is in the way."""
    if spec == node.spec:
        return False
    if node.spec is None or node.our_spec or (takes_over and spec):
        return True
    if spec:
        outcome.conflicts.append((node.name, SPEC_KEY, node.spec_owner or "another manager"))
    return False


def _text(spec: str | None) -> str:
    return "" if spec is None else f"{SPEC_KEY}={spec}\n"
