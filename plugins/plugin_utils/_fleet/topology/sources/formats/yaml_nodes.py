"""YAML as nodes, which know their line and keep names such as ``0012`` and ``no`` as the text that they are."""

from __future__ import annotations

import yaml

from ......module_utils._node.base.errors import RackwiseError
from ......module_utils._node.base.values import as_line, as_name
from ....inputs.yaml_text import compose

_NULLS = ("", "~", "null", "Null", "NULL")


class Document:
    """Reads the nodes of one file. A value that is missing or null counts as empty."""

    def __init__(self, text: str, path: str) -> None:
        self.path = path
        self._fields: dict[yaml.Node, dict[str, yaml.Node]] = {}  # an alias is read once, however often it is used
        self.root = compose(text, path)

    def where(self, node: yaml.Node) -> str:
        return f"{self.path}, line {node.start_mark.line + 1}"

    def error(self, node: yaml.Node, message: str) -> RackwiseError:
        return RackwiseError(f"{self.where(node)}: {message}")

    def name(self, node: yaml.Node) -> str:
        return as_name(self.line(node), self.where(node))

    def line(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise self.error(node, "expected a name, not a list or a mapping (quote a name that starts with a bracket)")
        return as_line(node.value, self.where(node))

    def optional_name(self, node: yaml.Node | None) -> str | None:
        return None if node is None or _is_null(node) or node.value == "" else self.name(node)

    def items(self, node: yaml.Node | None) -> list[yaml.Node]:
        """One value stands for a list of one."""
        if node is None or _is_null(node):
            return []
        return node.value if isinstance(node, yaml.SequenceNode) else [node]

    def fields(self, node: yaml.Node | None) -> dict[str, yaml.Node]:
        if node is None or _is_null(node):
            return {}
        if node not in self._fields:
            try:
                self._fields[node] = self._read_fields(node)
            except RecursionError:
                raise self.error(node, "too many merge keys lead one to another") from None
        return self._fields[node]

    def _read_fields(self, node: yaml.Node) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self.error(node, "expected a mapping")
        fields: dict[str, yaml.Node] = {}
        for key, value in node.value:
            name = self.name(key)
            if name in fields:
                raise self.error(key, f"the key {name!r} is given twice")
            fields[name] = value
        merged = reversed(self.items(fields.pop("<<", None)))
        return {key: value for each in merged for key, value in self.fields(each).items()} | fields


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NULLS
