"""Checks on the values of variables that have a syntax of their own."""

from __future__ import annotations

import ipaddress
import re
from datetime import datetime, timedelta, timezone

from ....module_utils._manage.health.settings import as_absolute_path
from ....module_utils._node.base.parsing import attempt
from ....module_utils._node.base.values import (
    as_bool,
    as_int,
    as_items,
    as_mapping,
    as_name,
    as_number,
    as_pattern,
    refuse,
    spelling,
)
from ....module_utils._node.labels.syntax import DNS_NAME
from .hostlist import as_hostlist
from .label_keys import as_label_key
from .times import now

HOSTNAME = "kubernetes.io/hostname"
MAX_LEVELS = 16
Network = ipaddress.IPv4Network | ipaddress.IPv6Network
_EVERYTHING = (ipaddress.ip_network("0.0.0.0/0"), ipaddress.ip_network("::/0"))


def as_object_name(value: object, where: str) -> str:
    name = as_name(value, where)
    if len(name) > 253 or not DNS_NAME.fullmatch(name):
        raise refuse(value, where, "a name of lower-case letters, digits, '-' and '.'")
    return name


def as_namespace(value: object, where: str) -> str:
    name = as_name(value, where)
    if len(name) > 63 or "." in name or not DNS_NAME.fullmatch(name):
        raise refuse(value, where, "a namespace: at most 63 lower-case letters, digits and '-'")
    return name


def as_levels(value: object, where: str) -> tuple[str, ...]:
    levels = tuple(as_label_key(key, where) for key in as_items(value, where))
    if len(levels) > MAX_LEVELS or len(set(levels)) < len(levels) or HOSTNAME in levels[:-1]:
        raise refuse(value, where, f"at most {MAX_LEVELS} different keys, widest first, with {HOSTNAME} only last")
    return levels


def as_report_name(value: object, where: str) -> str:
    """The prefix keeps it from replacing another file of the state folder."""
    name = as_name(value, where)
    if not re.fullmatch(r"report[A-Za-z0-9._-]{0,100}", name):
        raise refuse(value, where, "a name of letters, digits and '._-' that starts with 'report'")
    return name


def as_since(value: object, where: str) -> datetime | None:
    if value == "":
        return None
    if days := re.fullmatch(r"([0-9]{1,5})d", spelling(value)):
        return now() - timedelta(days=int(days[1]))
    time = attempt(datetime.fromisoformat, spelling(value).replace("Z", "+00:00"))
    if time is None:
        raise refuse(value, where, "a date such as 2030-01-31, a time, or days ago such as 7d")
    return time if time.tzinfo else time.replace(tzinfo=timezone.utc)


def as_word(value: object, where: str) -> str:
    word = as_name(value, where)
    if not re.fullmatch(r"[A-Za-z0-9_.-]+", word):
        raise refuse(value, where, "letters, digits and characters of '_.-'")
    return word


def as_node_options(value: object, where: str) -> dict[str, str]:
    options = {as_word(key, where): as_name(each, f"{where}.{key}") for key, each in as_mapping(value, where).items()}
    for key, text in options.items():
        if key.lower() == "nodename" or not re.fullmatch(r"[\w.,:+/-]+", text, re.ASCII):
            raise refuse({key: text}, where, "an option of a node line, with no spaces or quotes in its value")
    return options


def as_ranges(value: object, where: str) -> tuple[Network, ...]:
    if isinstance(value, int) or (isinstance(value, str) and value.isalpha()):
        return _EVERYTHING if as_bool(value, where) else ()
    try:
        return tuple(ipaddress.ip_network(spelling(item).strip()) for item in as_items(value, where))
    except ValueError as error:
        raise refuse(value, where, f"true, or address ranges such as 10.0.0.0/8 ({error})") from None


def as_prefix_length(value: object, where: str) -> int:
    return as_int(value.removeprefix("/") if isinstance(value, str) else value, where, least=1, most=126)


def as_textfile(value: object, where: str) -> str:
    path = as_absolute_path(value, where)
    if not path.endswith(".prom"):
        raise refuse(value, where, "a file whose name ends in .prom, since node-exporter reads no other")
    return path


def as_share(value: object, where: str) -> float:
    if as_number(value, where) >= 1:
        raise refuse(value, where, "a share from 0 to below 1")
    return as_number(value, where)


def as_report_hosts(value: object, where: str) -> str | None:
    """The hostlist as it was typed. A survey's field that was left empty means the whole fleet."""
    return as_pattern(value, where) if value != "" and as_hostlist(value, where) else None
