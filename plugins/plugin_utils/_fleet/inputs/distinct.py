"""Reads the settings of many hosts once for each set of values, since most hosts share theirs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from .variables import Variables

Value = TypeVar("Value")


class DistinctReader(Generic[Value]):
    """Hosts are alike if they agree on the variables that ``read`` has ever asked for."""

    def __init__(self, read: Callable[[Variables], Value]) -> None:
        self._read = read
        self._asked: set[str] = set()
        self.values: dict[str, Value] = {}

    def add(self, variables: Variables, names: Iterable[str]) -> None:
        """``names`` are the variables that the host has."""

        def noting(name: str) -> object:
            self._asked.add(name)
            return variables.lookup(name)

        def key() -> str:
            return repr([(name, variables.lookup(name)) for name in names if name in self._asked])

        if key() not in self.values:
            value = self._read(Variables(noting))
            self.values[key()] = value
