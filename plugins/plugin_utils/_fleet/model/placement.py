"""Where each host sits. Sources produce placements, and renderers consume them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_list, as_mapping, as_name


class Placement(NamedTuple):
    """One host's place. A tuple, because fleets hold tens of thousands of them."""

    fabric: tuple[str, ...] = ()  # switches, nearest first
    domain: str | None = None
    sub_domain: str | None = None
    rack: str | None = None


Placements = Mapping[str, Placement]

_KEYS = frozenset({*Placement._fields, "sources"})


def read_placement(data: object, where: str) -> Placement:
    """Check one placement in its public form. ``sources`` is for people, and is passed over."""
    fields = as_mapping(data, where)
    if not _KEYS.issuperset(fields):
        unknown = min(str(key) for key in fields if key not in _KEYS)
        raise RackwiseError(f"{where}: unknown key {unknown!r}; the keys are {', '.join(Placement._fields)}")

    def name(key: str) -> str | None:
        value = fields.get(key)
        return None if value is None or value == "" else as_name(value, f"{where}.{key}")

    switches = as_list(fields.get("fabric") or [], f"{where}.fabric")
    fabric = tuple(as_name(switch, f"{where}.fabric") for switch in switches)
    return Placement(fabric, name("domain"), name("sub_domain"), name("rack"))


def read_placements(data: object, where: str = "placements") -> dict[str, Placement]:
    """Check a map of host names to placements."""
    placements = {}
    checked: dict[object, Placement] = {}  # a rack's hosts share a placement, which is checked once
    host_where = f"{where}: a host name"
    for host, place in as_mapping(data, where).items():
        name = as_name(host, host_where)
        placement = _find_checked(place, checked)
        if placement is None:
            placement = read_placement({} if place is None else place, f"{where}[{host}]")
            checked[placement] = placement
        placements[name] = placement
    return placements


def _find_checked(data: object, checked: Mapping[object, Placement]) -> Placement | None:
    if not isinstance(data, dict) or not _KEYS.issuperset(data):
        return None
    fabric = data.get("fabric", [])
    if not isinstance(fabric, list):
        return None
    try:
        return checked.get((tuple(fabric), data.get("domain"), data.get("sub_domain"), data.get("rack")))
    except TypeError:  # a list or a mapping where a name belongs
        return None


def plain_placement(placement: Placement) -> dict[str, object]:
    """The public form, which leaves out what is not known."""
    fields = zip(Placement._fields, placement, strict=True)
    return {key: list(value) if isinstance(value, tuple) else value for key, value in fields if value}


class Located(NamedTuple):
    placement: Placement
    sources: Mapping[str, str]  # by field
