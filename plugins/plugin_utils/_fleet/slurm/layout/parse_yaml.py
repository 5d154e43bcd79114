"""Reads anybody's ``topology.yaml``."""

from __future__ import annotations

from typing import NamedTuple

import yaml

from .....module_utils._node.base.errors import RackwiseError, errors_at
from .....module_utils._node.base.values import as_bool
from ...inputs.hostlist import Allowance
from ...inputs.yaml_text import compose
from ...model.layout import Layout
from .parse_conf import Collector

_KINDS = ("block", "tree", "flat", "ring", "torus3d")


class TopologyFile(NamedTuple):
    layouts: dict[str, Layout]  # rings and toruses have none
    cluster_default: str
    names: tuple[str, ...]


class _Value(NamedTuple):
    """A YAML node. Nodes know their line, and keep names such as ``007`` and ``no`` as the text that they are."""

    node: yaml.Node
    path: str

    @property
    def where(self) -> str:
        return f"{self.path}, line {self.node.start_mark.line + 1}"

    def error(self, message: str) -> RackwiseError:
        return RackwiseError(f"{self.where}: {message}")

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error("expected one value, not a list or a mapping")
        return str(self.node.value)

    def items(self) -> list[_Value]:
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.error("expected a list")
        return [_Value(item, self.path) for item in self.node.value]

    def fields(self, required: str) -> dict[str, _Value]:
        pairs = self.node.value if isinstance(self.node, yaml.MappingNode) else []
        fields = {_Value(key, self.path).text(): _Value(value, self.path) for key, value in pairs}
        if required not in fields:
            raise self.error(f"expected a mapping with the key {required!r}")
        return fields


def parse_topology_yaml(text: str, where: str = "topology.yaml") -> TopologyFile:
    """The topologies in a file. As in Slurm, the first of two wins, and is the default if none is marked."""
    layouts: dict[str, Layout] = {}
    names, defaults, allowance = [], [], Allowance()
    root = compose(text, where, for_slurm=True)
    for item in _Value(root, where).items() if root else ():
        fields = item.fields("topology")
        name = fields["topology"].text()
        kinds = [kind for kind in _KINDS if kind in fields]
        if len(kinds) != 1:
            raise item.error(f"topology {name} needs exactly one of {', '.join(_KINDS)}")
        if kinds[0] not in ("ring", "torus3d"):
            layouts.setdefault(name, _read_layout(kinds[0], fields[kinds[0]], Collector(allowance)))
        names.append(name)
        mark = fields.get("cluster_default")
        if mark and as_bool(mark.text(), mark.where):
            defaults.append(name)
    if not names:
        raise RackwiseError(f"{where}: there is no topology in it")
    return TopologyFile(layouts, (defaults or names)[0], tuple(names))


def _read_layout(kind: str, body: _Value, found: Collector) -> Layout:
    if kind == "block":
        fields = body.fields("blocks")
        if sizes := fields.get("block_sizes"):
            values = [size.text() for size in sizes.items()]
            with errors_at(sizes.where):
                found.add_sizes(values)
        for item in fields["blocks"].items():
            name, nodes = _texts(item, "block", "nodes")
            with errors_at(item.where):
                found.add_block(name, nodes)
    elif kind == "tree":
        for item in body.fields("switches")["switches"].items():
            name, nodes, children = _texts(item, "switch", "nodes", "children")
            with errors_at(item.where):
                found.add_switch(name, nodes, children)
    return found.layout()


def _texts(item: _Value, required: str, *optional: str) -> list[str]:
    fields = item.fields(required)
    return [fields[key].text() if key in fields else "" for key in (required, *optional)]
