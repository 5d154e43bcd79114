"""Places from topograph's model YAML: a tree of switches, and blocks of hosts below them."""

from __future__ import annotations

from collections.abc import Mapping

import yaml

from .....module_utils._node.base.errors import RackwiseError, errors_at
from ...inputs.files import read_input
from ...inputs.hostlist import Allowance
from ...model.placement import Placement
from ...model.source_answer import SourceAnswer
from .claims import PlaceClaim, join_claims
from .formats.yaml_nodes import Document
from .survey import Survey

MAX_TIERS = 64

_DOMAIN = "accelerator.topology.test/domain"
_SUB_DOMAIN = "accelerator.topology.test/sub-domain"


def find(paths: tuple[str, ...], survey: Survey) -> SourceAnswer:
    claims = (claim for path in paths for claim in parse_model(read_input(path), path))
    return join_claims(claims, survey.index, "model")


def parse_model(text: str, path: str) -> list[PlaceClaim]:
    document, allowance = Document(text, path), Allowance()
    top = document.fields(document.root)
    switches = document.fields(top.get("switches"))
    parents = _read_parents(document, switches, allowance)
    for switch, entry in switches.items():
        _chain(switch, parents, document.where(entry))  # a cycle is refused even if no host is below it

    claims = []
    for block in document.items(top.get("blocks")):
        fields = document.fields(block)
        if "nodes" not in fields:
            raise document.error(block, "a block needs the key 'nodes'")
        leaf = document.optional_name(fields.get("switch"))
        fabric = _chain(leaf, parents, document.where(block)) if leaf else ()
        ancestry = [block, *(switches[switch] for switch in fabric if switch in switches)]
        place = Placement(fabric, _inherited(document, ancestry, _DOMAIN), _inherited(document, ancestry, _SUB_DOMAIN))
        for node in document.items(fields["nodes"]):
            where = document.where(node)
            claims += [PlaceClaim((host,), place, where) for host in _expand(document, node, allowance)]
    if not claims:
        raise RackwiseError(f"{path}: there is no host in it; a model lists them under 'blocks', as 'nodes'")
    return claims


def _read_parents(document: Document, switches: Mapping[str, yaml.Node], allowance: Allowance) -> dict[str, str]:
    parents: dict[str, str] = {}
    for switch, entry in switches.items():
        for node in document.items(document.fields(entry).get("switches")):
            for child in _expand(document, node, allowance) if "[" in document.line(node) else [document.name(node)]:
                if parents.setdefault(child, switch) != switch:
                    raise document.error(node, f"switch {child} has two parents, {parents[child]} and {switch}")
    return parents


def _chain(switch: str, parents: Mapping[str, str], where: str) -> tuple[str, ...]:
    """The switch and all above it."""
    chain = [switch]
    while parent := parents.get(chain[-1]):
        if parent in chain:
            raise RackwiseError(f"{where}: the switches {', '.join(chain[chain.index(parent) :])} form a cycle")
        if len(chain) == MAX_TIERS:
            raise RackwiseError(f"{where}: there are more than {MAX_TIERS} tiers of switches")
        chain.append(parent)
    return tuple(chain)


def _inherited(document: Document, ancestry: list[yaml.Node], annotation: str) -> str | None:
    """The nearest entry that has the annotation gives it."""
    annotations = (document.fields(document.fields(entry).get("annotations")) for entry in ancestry)
    return next((document.optional_name(each[annotation]) for each in annotations if annotation in each), None)


def _expand(document: Document, node: yaml.Node, allowance: Allowance) -> list[str]:
    hostlist = document.line(node)
    with errors_at(document.where(node)):
        return allowance.expand(hostlist)
