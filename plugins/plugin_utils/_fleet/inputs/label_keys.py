"""The label key for each field of a placement."""

from __future__ import annotations

from typing import NamedTuple

from ....module_utils._node.base.values import as_choice, as_list, as_mapping, as_text, refuse
from ....module_utils._node.labels.syntax import NAME_RULE, is_valid_key

_PLACES = ("domain", "sub_domain", "rack")


class LabelKeys(NamedTuple):
    origin: str  # in the user's words
    fabric: tuple[str, ...] = ()  # nearest switch first
    domain: str | None = None
    sub_domain: str | None = None
    rack: str | None = None

    def by_meaning(self) -> dict[str, str]:
        tiers = {f"fabric[{tier}]": key for tier, key in enumerate(self.fabric)}
        return tiers | {name: getattr(self, name) for name in _PLACES if getattr(self, name)}


def read_label_keys(value: object, where: str) -> LabelKeys:
    keys = as_mapping(value, where)
    for name in keys:
        as_choice(name, where, ("fabric", *_PLACES))
    fabric = tuple(as_label_key(key, f"{where}.fabric") for key in as_list(keys.get("fabric", []), f"{where}.fabric"))
    places = {name: as_label_key(keys[name], f"{where}.{name}") for name in _PLACES if keys.get(name)}
    return LabelKeys(where, fabric, **places)


def as_label_key(value: object, where: str) -> str:
    key = as_text(value, where)
    if not is_valid_key(key):
        raise refuse(key, where, f"a label key: an optional lower-case DNS name and '/', then {NAME_RULE}")
    return key
