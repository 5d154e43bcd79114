"""Joins the adapters of an InfiniBand subnet to hosts, and places those."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from ...inputs.hostlist import abridge
from ...model.host_index import HostIndex
from ...model.placeholders import is_installers_name, is_placeholder
from ...model.placement import Placements
from ...model.plugs import CableEnd, plug_in
from ...model.record import Record
from ...model.source_answer import SourceAnswer
from ...model.subnet import Adapter, Subnet, guid_text
from .tiers import Cabling, place_hosts

_HOST_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
_PRODUCT_WORD = re.compile(
    r"MT[0-9]{4,5}|Mellanox|NVIDIA|QLogic|Intel|Voltaire|Cornelis|(ConnectX|BlueField)\S*|HCA-[0-9]+|mlx[45]_[0-9]+"
)
_SWITCH_PART = "Aggregation Node"
_MANAGED_SWITCH = re.compile(r"MF[0-9]+;([^:]+):[^/]*(?:/U1|/(.*))?")
_UNNAMED_SWITCH = re.compile(r"Mellanox Technologies$")


class Identified(NamedTuple):
    adapters: list[Adapter]  # all but those that are parts of a switch
    names: dict[Adapter, str]  # of the hosts that their descriptions name
    owners: dict[Adapter, str]


def identify_adapters(subnet: Subnet, index: HostIndex | None) -> Identified:
    adapters = [adapter for adapter in subnet.adapters if _SWITCH_PART not in adapter.description]
    names = {adapter: name for adapter in adapters if (name := _host_named(adapter.description))}
    names = _without_placeholders(names, is_only_witness=index is None)
    return Identified(adapters, names, _join(adapters, names, index) if index else _one_spelling(names))


def place_adapters(
    subnet: Subnet, index: HostIndex | None, previous: Placements, records: Mapping[str, Record | None] | None = None
) -> SourceAnswer:
    """Without an index, every adapter that names a host counts. Without records, no wiring is worked out."""
    adapters, names, owners = identify_adapters(subnet, index)
    unmatched = [adapter for adapter in adapters if adapter not in owners]
    strangers = {names[adapter] for adapter in unmatched if adapter in names}
    cabling = Cabling(
        switches={guid_text(guid): switch_name(text) for guid, text in subnet.switches.items()},
        links={(guid_text(one), guid_text(other)) for one, other in subnet.links},
        hosts=_switches_by_name(owners.items()),
        bystanders=_switches_by_name((adapter, name) for adapter, name in names.items() if name in strangers),
        cables=Counter((host, guid_text(adapter.switch)) for adapter, host in owners.items()),
    )
    tiers = place_hosts(cabling, previous, expect_rails=True)
    nameless = {guid_text(adapter.port_guid) for adapter in unmatched if adapter not in names}
    notes = (*tiers.notes, *_unmatched_note(len(unmatched), strangers, nameless))
    wiring = plug_in(_ends(owners), records, cabling.switches, tiers.placements, tiers.rails) if records else {}
    return SourceAnswer(tiers.placements, notes=notes, wiring=wiring, switch_groups=tiers.switch_groups)


def _ends(owners: Mapping[Adapter, str]) -> dict[str, list[CableEnd]]:
    """A description such as ``n1 mlx5_0`` names the adapter, for a host whose record does not."""
    ends = defaultdict(list)
    for adapter, host in owners.items():
        words = adapter.description.split()
        name = words[1] if len(words) == 2 else None
        guids = (adapter.port_guid, adapter.node_guid or adapter.port_guid - adapter.port)
        ends[host].append(CableEnd(guid_text(adapter.switch), name, adapter.port, guids))
    return ends


def _host_named(description: str) -> str | None:
    word = next(iter(description.split(maxsplit=1)), "")
    return word if _HOST_NAME.fullmatch(word) and not _PRODUCT_WORD.fullmatch(word) else None


def _without_placeholders(names: Mapping[Adapter, str], is_only_witness: bool) -> dict[Adapter, str]:
    """With no hosts to look for, an installer's name is one machine's until two adapters are described alike."""
    alike = Counter((adapter.description.casefold(), adapter.port) for adapter in names)
    shared = {description.split()[0] for (description, __), count in alike.items() if count > 1}

    def is_one_machines(name: str) -> bool:
        return is_only_witness and is_installers_name(name) and name.casefold() not in shared

    return {adapter: name for adapter, name in names.items() if not is_placeholder(name) or is_one_machines(name)}


def switch_name(description: str) -> str:
    if managed := _MANAGED_SWITCH.fullmatch(description):
        return "-".join(filter(None, managed.groups()))
    return "" if _UNNAMED_SWITCH.search(description) else description


def _one_spelling(names: Mapping[Adapter, str]) -> dict[Adapter, str]:
    spellings = {name.casefold(): name for name in sorted(set(names.values()))}
    return {adapter: spellings[name.casefold()] for adapter, name in names.items()}


def _join(adapters: Sequence[Adapter], names: Mapping[Adapter, str], index: HostIndex) -> dict[Adapter, str]:
    """By GUID, then by name."""
    owners = {}
    for adapter in adapters:
        if host := index.by_guid(adapter.port_guid) or (adapter.node_guid and index.by_guid(adapter.node_guid)):
            owners[adapter] = host
    hosts = {name: index.by_name(name) for name in set(names.values())}
    # Descriptions go stale, so a host whose own adapters bear another name is not looked for by name.
    misnamed = {host for adapter, host in owners.items() if adapter in names and hosts.get(names[adapter]) != host}
    in_dump = {adapter.port_guid for adapter in adapters}
    for adapter in adapters:
        if adapter in owners:
            continue
        named = hosts.get(names.get(adapter, ""))
        likely_node = adapter.port_guid - adapter.port  # many adapters number their ports on from the node's GUID
        if named and named not in misnamed:
            owners[adapter] = named
        elif adapter.node_guid is None and likely_node not in in_dump and (host := index.by_guid(likely_node)):
            owners[adapter] = host
    return owners


def _switches_by_name(named: Iterable[tuple[Adapter, str]]) -> dict[str, set[str]]:
    switches = defaultdict(set)
    for adapter, name in named:
        switches[name].add(guid_text(adapter.switch))
    return switches


def _unmatched_note(count: int, names: Set[str], guids: Set[str]) -> Iterator[str]:
    parts = []
    if names:
        parts.append(f"those that name {abridge(names)}")
    if guids:
        shown = ", ".join(sorted(guids)[:3]) + (", ..." if len(guids) > 3 else "")
        parts.append(f"{len(guids)} with no host name, which only a GUID can place ({shown})")
    if parts:
        yield f"InfiniBand ports that match no host ({count}): {', and '.join(parts)}."
