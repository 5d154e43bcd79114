"""Reads the variables of hosts other than the task's own."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleError

from ...module_utils._node.base.bounded import check_depth
from ...module_utils._node.base.errors import RackwiseError
from .._fleet.inputs.variables import Variables

MAX_VALUES = 1_000_000


class HostVariables:
    """Another host's variables. Ansible's templating is slow, so only values that need it go through it."""

    def __init__(self, hostvars: Any, host: str) -> None:
        self._hostvars, self._host = hostvars, host
        self.raw: Mapping[str, Any] = hostvars.raw_get(host)
        self.variables = Variables(self._lookup)
        self._templated: dict[str, object] = {}

    def _lookup(self, name: str) -> object:
        value = within_limits(self.raw.get(name), name)
        if _is_literal(value):
            return value
        if name not in self._templated:
            with naming(name):
                self._templated[name] = _evaluated(self._hostvars[self._host][name])
        return self._templated[name]


def within_limits(value: object, variable: str) -> object:
    """For a variable that is yet to be templated, which would write out all of its aliases."""
    return check_depth(value, variable, MAX_VALUES) if isinstance(value, (dict, list)) else value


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


@contextlib.contextmanager
def naming(variable: str) -> Iterator[None]:
    try:
        yield
    except AnsibleError as error:
        raise RackwiseError(f"{variable}: {error}") from None
