"""What a scan of InfiniBand found, less what changes by itself, such as LIDs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from ....module_utils._node.base.values import as_int, as_list, as_mapping, as_text, refuse

_GUID = re.compile(r"(?:0x|[hs]-)?([0-9a-f]{1,16})")
_SEPARATORS = re.compile(r"(?<![hs])[-:. ]")


class Adapter(NamedTuple):
    """One port of an adapter, and the switch at the other end of its cable."""

    port_guid: int
    port: int
    node_guid: int | None  # the format of ``ibnetdiscover -p`` leaves it out
    description: str
    switch: int
    switch_port: int | None = None


class SwitchCable(NamedTuple):
    """One cable between switches, or between two ports of one. The lower end is first."""

    switch: int
    port: int
    peer: int
    peer_port: int


class Subnet(NamedTuple):
    switches: Mapping[int, str]  # descriptions, by GUID
    links: Set[tuple[int, int]]  # between switches, the lower GUID first
    adapters: Sequence[Adapter]
    switch_cables: Set[SwitchCable] | None = None  # None in a scan that was stored without port numbers


def combine(subnets: Iterable[Subnet]) -> Subnet:
    """For placing hosts. Where two of them show the same device, the later one is believed."""
    switches: dict[int, str] = {}
    links: set[tuple[int, int]] = set()
    adapters: dict[tuple[int, int], Adapter] = {}
    for subnet in subnets:
        switches.update(subnet.switches)
        links |= subnet.links
        adapters.update(((adapter.port_guid, adapter.port), adapter) for adapter in subnet.adapters)
    return Subnet(switches, links, list(adapters.values()))


def as_guid(value: object, where: str) -> int:
    """In the spelling of sysfs, ibstat or ibnetdiscover, or as the number that YAML makes of ``0x...``."""
    if isinstance(value, str):
        if match := _GUID.fullmatch(value) or _GUID.fullmatch(_SEPARATORS.sub("", value.strip().lower())):
            return int(match[1], 16)
    elif isinstance(value, int) and not isinstance(value, bool) and 0 <= value < 2**64:
        return int(value)
    raise refuse(value, where, "a GUID, such as 0002:c903:0001:0010")


def guid_text(guid: int) -> str:
    return f"0x{guid:016x}"


def plain_subnet(subnet: Subnet) -> dict[str, object]:
    """The public form, in an order that does not depend on where the scan began."""
    plain: dict[str, object] = {
        "switches": {guid_text(guid): description for guid, description in sorted(subnet.switches.items())},
        "links": [[guid_text(one), guid_text(other)] for one, other in sorted(subnet.links)],
        "adapters": [
            {
                "description": adapter.description,
                "node_guid": None if adapter.node_guid is None else guid_text(adapter.node_guid),
                "port": adapter.port,
                "port_guid": guid_text(adapter.port_guid),
                "switch": guid_text(adapter.switch),
                "switch_port": adapter.switch_port,
            }
            for adapter in sorted(subnet.adapters, key=lambda adapter: adapter[:2])
        ],
    }
    if subnet.switch_cables is not None:
        plain["switch_cables"] = [
            {"switch": guid_text(switch), "port": port, "peer": guid_text(peer), "peer_port": peer_port}
            for switch, port, peer, peer_port in sorted(subnet.switch_cables)
        ]
    return plain


def read_subnet(data: object, where: str) -> Subnet:
    if not isinstance(data, Mapping) or not all(key in data for key in ("switches", "links", "adapters")):
        raise refuse(data, where, "a fabric, as rackwise.fleet.from_ibnetdiscover gives")
    switches = {
        as_guid(guid, f"{where}.switches"): as_text(description, f"{where}.switches[{guid}]")
        for guid, description in as_mapping(data["switches"], f"{where}.switches").items()
    }
    links = {_read_link(link, f"{where}.links") for link in as_list(data["links"], f"{where}.links")}
    adapters = [_read_adapter(each, f"{where}.adapters") for each in as_list(data["adapters"], f"{where}.adapters")]
    return Subnet(switches, links, adapters)


def read_cabled_subnet(data: Mapping[str, object], where: str) -> Subnet:
    """With each cable between switches, which placing has no use or time for."""
    subnet, cables, where = read_subnet(data, where), data.get("switch_cables"), f"{where}.switch_cables"
    if cables is None:
        return subnet
    return subnet._replace(switch_cables={_read_cable(cable, where) for cable in as_list(cables, where)})


def _read_cable(data: object, where: str) -> SwitchCable:
    fields = as_mapping(data, where)
    return SwitchCable(
        switch=as_guid(fields.get("switch"), f"{where}.switch"),
        port=as_int(fields.get("port"), f"{where}.port"),
        peer=as_guid(fields.get("peer"), f"{where}.peer"),
        peer_port=as_int(fields.get("peer_port"), f"{where}.peer_port"),
    )


def _read_link(data: object, where: str) -> tuple[int, int]:
    ends = sorted(as_guid(end, where) for end in as_list(data, where))
    if len(ends) != 2:
        raise refuse(data, where, "a pair of GUIDs")
    return ends[0], ends[1]


def _read_adapter(data: object, where: str) -> Adapter:
    fields = as_mapping(data, where)
    node_guid, switch_port = fields.get("node_guid"), fields.get("switch_port")
    return Adapter(
        port_guid=as_guid(fields.get("port_guid"), f"{where}.port_guid"),
        port=as_int(fields.get("port"), f"{where}.port"),
        node_guid=None if node_guid is None else as_guid(node_guid, f"{where}.node_guid"),
        description=as_text(fields.get("description"), f"{where}.description"),
        switch=as_guid(fields.get("switch"), f"{where}.switch"),
        switch_port=None if switch_port is None else as_int(switch_port, f"{where}.switch_port"),
    )
