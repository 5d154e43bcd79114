"""The product names that an order allows."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...base.values import as_list, as_name, refuse
from ...model.verdict import Status

# What an order form leaves out, and tells no two products apart. A Kubernetes label has hyphens for spaces.
_SIGNS = re.compile(r"\((r|tm)\)|[\u00ae\u2122_-]")
_FILLER = re.compile(r"\b(nvidia|amd|intel|cpu|([0-9]+ +cores? +)?processor)\b|@ *[0-9.]+ *ghz")


@dataclass(frozen=True)
class ProductNames:
    """Any one of the choices will do. A part of a name does not, since an H100 may be a card or a module."""

    choices: tuple[str, ...]

    def __str__(self) -> str:
        return " or ".join(self.choices)

    def judge(self, found: str) -> Status:
        return "pass" if _words(found) in map(_words, self.choices) else "fault"


def as_product_names(value: object, where: str) -> ProductNames:
    """Commas do not make a list here, since names have them."""
    given = as_list(value, where) if isinstance(value, (list, tuple)) else [value]
    if not given:
        raise refuse(value, where, "at least one name")
    return ProductNames(tuple(as_name(each, where) for each in given))


def _words(name: str) -> list[str]:
    return _FILLER.sub(" ", _SIGNS.sub(" ", name.lower())).split()
