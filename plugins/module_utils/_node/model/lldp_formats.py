"""Reads what ``lldpctl`` prints, on a node or from a saved file. Each reader raises ValueError on anything else."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, Iterable

from ..base.ordering import natural_key

_SPEED = re.compile(r"([0-9]{1,5}(?:\.[0-9])?)(G?)(?:ig)?base", re.IGNORECASE)
_KEY_VALUE = re.compile(r"lldp\.(.{1,255}?)\.(via|(?:chassis|port)\.[a-z.-]{1,64})=(.*)")
_PLAIN_START = re.compile(r"Interface: +([^\s,]+), via:")
_PLAIN_KEYS = {"SysName": "name", "PortDescr": "port_description", "MAU oper type": "medium"}
_KEY_VALUE_KEYS = {"chassis.name": "name", "port.descr": "port_description", "port.auto-negotiation.current": "medium"}
_ID_TYPES = ("mac", "ifname", "ifalias", "local", "ip", "unhandled")


@dataclass(frozen=True)
class Neighbour:
    """Only what stays the same while the cabling does."""

    interface: str
    chassis_id: str
    name: str | None = None
    port: str | None = None
    speed_mbps: int | None = None
    chassis_id_is_port: bool = False  # the port sends its own address for both ids


def from_json(data: Any) -> list[Neighbour]:
    """``json0``, in which everything is a list, and ``json``, which puts names in keys and unwraps lists of one."""
    if not isinstance(data, dict) or "lldp" not in data:
        raise ValueError("it has no key 'lldp'")
    entries = []
    for item in _all(_first(data, "lldp"), "interface"):
        if not isinstance(item, dict):
            raise ValueError("an interface is not an object")
        for interface, entry in [(item["name"], item)] if isinstance(item.get("name"), str) else item.items():
            chassis_id, name = _chassis(_first(entry, "chassis"))
            port = _first(entry, "port")
            entries.append(
                {
                    "interface": interface,
                    "chassis_id": chassis_id,
                    "name": name,
                    "port": _text(port, "id"),
                    "port_type": _text(_first(port, "id"), "type"),
                    "port_description": _text(port, "descr"),
                    "medium": _text(_first(port, "auto-negotiation"), "current"),
                }
            )
    return _neighbours(entries)


def own_chassis(data: Any) -> tuple[str, str]:
    """The id and name that SONiC adds to a table, or blanks."""
    return _chassis(_first(_first(_first(data, "lldp_loc_chassis"), "local-chassis"), "chassis"))


def from_key_value(text: str) -> list[Neighbour]:
    entries: list[dict[str, str]] = []
    for match in filter(None, (_KEY_VALUE.match(line.strip()) for line in text.split("\n"))):
        interface, key, value = match.groups()
        if key == "via" or not entries or entries[-1]["interface"] != interface:
            entries.append({"interface": interface})
        part, __, kind = key.partition(".")
        if key in _KEY_VALUE_KEYS:
            entries[-1].setdefault(_KEY_VALUE_KEYS[key], value)
        elif kind in _ID_TYPES:
            _add_id(entries[-1], part, kind, value)
    if text.strip() and not entries:
        raise ValueError("it is in none of lldpctl's formats")
    return _neighbours(entries)


def from_plain(text: str) -> list[Neighbour]:
    entries: list[dict[str, str]] = []
    for line in map(str.strip, text.split("\n")):
        key, __, value = line.partition(":")
        if start := _PLAIN_START.match(line):
            entries.append({"interface": start[1]})
        elif entries and key in _PLAIN_KEYS:
            entries[-1].setdefault(_PLAIN_KEYS[key], value)
        elif entries and key in ("ChassisID", "PortID"):
            kind, __, identifier = value.strip().partition(" ")
            _add_id(entries[-1], key[:-2].lower(), kind, identifier)
    return _neighbours(entries)


def _add_id(entry: dict[str, str], part: str, kind: str, value: str) -> None:
    entry.update({"chassis_id": value} if part == "chassis" else {"port": value, "port_type": kind})


def _all(data: Any, key: str) -> list[Any]:
    value = data.get(key, []) if isinstance(data, dict) else []
    return value if isinstance(value, list) else [value]


def _first(data: Any, key: str) -> Any:
    return next(iter(_all(data, key)), None)


def _text(data: Any, key: str) -> str:
    value = _first(data, key)
    value = value.get("value") if isinstance(value, dict) else value
    return str(value) if isinstance(value, (str, int)) else ""


def _chassis(chassis: Any) -> tuple[str, str]:
    if isinstance(chassis, dict) and len(chassis) == 1:
        ((name, inner),) = chassis.items()
        if _text(inner, "id"):
            return _text(inner, "id"), name
    return _text(chassis, "id"), _text(chassis, "name")


def _neighbours(entries: Iterable[dict[str, str]]) -> list[Neighbour]:
    """In a fixed order, and once each, though a neighbour may speak CDP as well."""
    found = set(map(_neighbour, entries))
    return sorted(found, key=lambda each: (natural_key(each.interface), repr(each)))


def _neighbour(entry: dict[str, str]) -> Neighbour:
    def clean(key: str) -> str | None:
        return "".join(filter(str.isprintable, entry.get(key, "")[:255])).strip() or None

    interface, chassis_id = clean("interface"), clean("chassis_id") or clean("name")
    if not interface or not chassis_id:
        raise ValueError(f"the neighbour on {interface or 'an interface'} has no chassis id")
    port = (clean("port_description") if entry.get("port_type") == "mac" else None) or clean("port")
    speed = _SPEED.match(clean("medium") or "")
    speed_mbps = int(float(speed[1]) * (1000 if speed[2] else 1)) if speed else None
    is_port = entry.get("port_type") == "mac" and (clean("port") or "").lower() == chassis_id.lower()
    return Neighbour(interface, chassis_id.lower(), clean("name"), port, speed_mbps, is_port)
