"""A host's variables, templated as they are read. Ansible's templating is slow, so plain values are spared it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._node.base.bounded import check_depth
from ...module_utils._node.base.errors import RackwiseError
from .._fleet.inputs.declaring import MAX_VALUES
from .._fleet.inputs.variables import TABLE


class TemplatedView:
    """``template`` takes a variable's raw value."""

    def __init__(self, raw: Mapping[str, Any], template: Callable[[object], object]) -> None:
        self.raw, self._template = raw, template
        self._values: dict[str, object] = {}

    def evaluate(self, name: str) -> object:
        value = self.raw.get(name)
        if value is None:
            return None
        if name not in self._values:
            check_depth(value, name, MAX_VALUES)  # templating would write out all of YAML's aliases
            try:
                self._values[name] = value if _is_literal(value) else _evaluated(self._template(value))
            except AnsibleError as error:
                is_secret = name in TABLE and TABLE[name].kind.is_secret  # Ansible's error may quote the value
                raise RackwiseError(f"{name}: {'its template fails' if is_secret else error}") from None
        return self._values[name]


def _is_literal(value: object) -> bool:
    if isinstance(value, str):
        return "{" not in value
    if isinstance(value, (list, dict)):
        return all(map(_is_literal, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, (int, float))


def _evaluated(value: object) -> object:
    """Newer Ansible templates a container's items only when they are read."""
    if isinstance(value, Mapping):
        return {key: _evaluated(item) for key, item in value.items()}
    return [_evaluated(item) for item in value] if isinstance(value, list) else value
