"""A user's ``rackwise_*`` variables, checked as they are read so that every error names its variable."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

Value = TypeVar("Value")
Default = TypeVar("Default")

PREFIX = "rackwise_"


@dataclass(frozen=True)
class Variables:
    lookup: Callable[[str], object]  # by full name; None for a variable that is not set

    def raw(self, name: str) -> object:
        return self.lookup(PREFIX + name)

    def get(self, name: str, check: Callable[[object, str], Value], default: Default) -> Value | Default:
        value = self.raw(name)
        return default if value is None else check(value, PREFIX + name)
