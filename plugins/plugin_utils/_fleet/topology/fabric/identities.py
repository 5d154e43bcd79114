"""The ``hosts`` that users give to the ``fabric_placements`` filter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .....module_utils._node.base.errors import RackwiseError
from .....module_utils._node.base.values import as_items, as_list, as_mapping, as_name
from ...model.host_index import HostNames
from ...model.subnet import as_guid

_NAME_KEYS = (
    *("aliases", "rackwise_aliases", "rackwise_slurm_name", "rackwise_kubernetes_name"),
    *("hostname", "fqdn", "nodename"),
)


def read_identities(hosts: object, where: str) -> list[HostNames]:
    if isinstance(hosts, Mapping):
        return [_identity(as_name(host, where), about, f"{where}[{host}]") for host, about in hosts.items()]
    return [HostNames(as_name(host, where)) for host in _items(hosts, where)]


def _identity(host: str, about: object, where: str) -> HostNames:
    if not isinstance(about, Mapping):
        return HostNames(host, (), tuple(as_guid(guid, where) for guid in _items(about, where)))
    if len(about) <= 2 and ("guid" in about or "alias" in about):
        raise RackwiseError(f"{where}: the keys are guids and aliases, each with a list")
    facts = as_mapping(about.get("ansible_facts") or about, f"{where}.ansible_facts")
    names = [name for key in _NAME_KEYS for part in (about, facts) for name in _items(part.get(key), f"{where}.{key}")]
    reported = _below(facts, "rackwise_cpu", "machine", "hostname")
    guids = [*_items(about.get("guids"), f"{where}.guids"), *_reported_guids(facts, f"{where}.rackwise_rdma")]
    return HostNames(
        host,
        tuple(as_name(name, where) for name in (*names, *filter(None, [reported]))),
        tuple(as_guid(guid, where) for guid in guids if guid),
    )


def _items(value: object, where: str) -> Iterable[object]:
    if value is None:
        return ()
    return value if isinstance(value, Iterable) and not isinstance(value, (str, Mapping)) else as_items(value, where)


def _below(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _reported_guids(facts: Mapping[Any, object], where: str) -> Iterator[object]:
    for device in as_list(_below(facts, "rackwise_rdma", "devices") or (), where):
        yield _below(device, "node_guid")
        yield from (_below(port, "guid") for port in as_list(_below(device, "ports") or (), where))
