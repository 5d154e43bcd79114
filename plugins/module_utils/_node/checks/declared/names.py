"""The product names that an order allows."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...base.values import as_list, as_name, refuse


@dataclass(frozen=True)
class ProductNames:
    """Any one of the choices will do. A part of a name does not, since an H100 may be a card or a module."""

    choices: tuple[str, ...]

    def __str__(self) -> str:
        return " or ".join(self.choices)

    def allow(self, found: str) -> bool:
        return _words(found) in map(_words, self.choices)


def as_product_names(value: object, where: str) -> ProductNames:
    """Commas do not make a list here, since names have them."""
    given = as_list(value, where) if isinstance(value, (list, tuple)) else [value]
    if not given:
        raise refuse(value, where, "at least one name")
    return ProductNames(tuple(as_name(each, where) for each in given))


def _words(name: str) -> list[str]:
    """An order form has no trademark signs, and a Kubernetes label has hyphens for spaces."""
    return re.sub(r"\((r|tm)\)|[\u00ae\u2122_-]", " ", name.lower()).split()
