"""How a variable is declared, and how it is read."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar, overload

import yaml

from ....module_utils._node.base.bounded import check_depth
from ....module_utils._node.base.values import refuse

Value = TypeVar("Value")
Scope = Literal["host", "run", "fleet"]

PREFIX = "rackwise_"
MAX_VALUES = 1_000_000


@dataclass(frozen=True)
class Kind(Generic[Value]):
    type: str  # in an argument spec, which must admit all that ``read`` does
    read: Callable[[object, str], Value]
    noun: str = ""  # for the manual, where the type says too little
    choices: tuple[str, ...] = ()
    is_secret: bool = False  # no message may quote a value


class Section:
    """Variables of one subject. A role in ``defaults_in`` has their defaults; one in ``read_by`` only lists them."""

    def __init_subclass__(cls, defaults_in: str = "", read_by: str = "") -> None:
        for variable in vars(cls).values():
            if isinstance(variable, Variable) and variable.defaults_in is None and variable.read_by is None:
                variable.defaults_in, variable.read_by = defaults_in, read_by

    def __init__(self, lookup: Callable[[str], object], known: dict[tuple[str, int], Any] | None = None) -> None:
        """``lookup`` gives None for a variable that is not set. Hosts share ``known``, as they do most values."""
        self.lookup, self.known = lookup, {} if known is None else known


@dataclass
class Variable(Generic[Value]):
    scope: Scope
    kind: Kind[Any]
    default: object  # as a user would type it
    defaults_in: str | None
    read_by: str | None

    def __set_name__(self, section: type, name: str) -> None:
        self.name = PREFIX + name

    def __get__(self, variables: Section, section: type) -> Value:
        given = variables.lookup(self.name)
        if given is None:
            return self._unset
        key = self.name, id(given)  # which stays its own while ``known`` holds it
        if key not in variables.known:
            variables.known[key] = given, self.kind.read(self._as_meant(given), self.name)
        value: Value = variables.known[key][1]
        return value

    @functools.cached_property
    def _unset(self) -> Value:
        value: Any = None if self.default is None else self.kind.read(self.default, self.name)
        return value  # type: ignore[no-any-return]

    def _as_meant(self, given: object) -> object:
        """``-e name=[a,b]`` and an INI inventory hand a list or a mapping over as text."""
        if not (isinstance(given, str) and self.kind.type in ("list", "dict", "raw") and given.startswith(("[", "{"))):
            return given
        loader = yaml.SafeLoader if "{" in given else yaml.BaseLoader  # which keeps spellings, so that 010 is not 8
        try:
            return check_depth(yaml.load("".join(given), loader), self.name, MAX_VALUES)
        except (yaml.YAMLError, ValueError, RecursionError):
            if given.count("[") + given.count("{") == given.count("]") + given.count("}"):
                return given  # a pattern may start with a bracket
            raise refuse(given, self.name, "its closing bracket; with -e, leave out spaces or use quotes") from None


@dataclass(frozen=True)
class _Declarer:
    scope: Scope

    @overload
    def __call__(self, kind: Kind[Value], **roles: str) -> Variable[Value | None]: ...
    @overload
    def __call__(self, kind: Kind[Value], default: object, **roles: str) -> Variable[Value]: ...

    def __call__(self, kind: Kind[Any], default: object = None, **roles: str) -> Variable[Any]:
        return Variable(self.scope, kind, default, roles.get("defaults_in"), roles.get("read_by"))


host, run, fleet = _Declarer("host"), _Declarer("run"), _Declarer("fleet")
