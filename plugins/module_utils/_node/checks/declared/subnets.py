"""The subnets in which the addresses of the fabric's ports must lie."""

from __future__ import annotations

from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Mapping, Union

from ...base.parsing import attempt
from ...base.values import as_items, as_name, refuse

Network = Union[IPv4Network, IPv6Network]


@dataclass(frozen=True)
class SubnetRule:
    """``name`` is an interface's, or is as in ``rdma.devices``."""

    name: str | None  # None for every port of the fabric
    networks: tuple[Network, ...]


def as_subnets(value: object, where: str) -> tuple[SubnetRule, ...]:
    """A list gives one rule without a name, and a mapping gives one for each key."""
    if not isinstance(value, Mapping):
        return (SubnetRule(None, _as_networks(value, where)),)
    if not value:
        raise refuse(value, where, "at least one subnet")
    return tuple(
        SubnetRule(as_name(name, where), _as_networks(each, f"{where}.{name}")) for name, each in value.items()
    )


def _as_networks(value: object, where: str) -> tuple[Network, ...]:
    if not isinstance(value, (str, list, tuple)) or not (given := as_items(value, where)):
        raise refuse(value, where, "a subnet such as 10.1.0.0/16, or a list of them")
    return tuple(_as_network(each, where) for each in given)


def _as_network(value: object, where: str) -> Network:
    text = value.strip() if isinstance(value, str) and "/" in value else None
    if network := attempt(ip_network, text):
        return network
    # An address in place of a subnet may be a slip in either half.
    meant = attempt(lambda each: ip_network(each, strict=False), text)
    raise refuse(value, where, f"a subnet such as {meant or '10.1.0.0/16'}")
