"""The columns of a plan: those of any cabling sheet, and the ports at both ends of each cable."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...topology.sources.formats.cabling_columns import SIDES, Columns, heading_words, telling_words
from ...topology.sources.formats.cabling_sheet import Cells
from ...topology.sources.wiring import is_host_port
from .port_names import is_pci_address

_PORT_WORDS = {"port", "ports", "interface", "interfaces", "iface", "intf", "termination", "terminations", "cage"}
_ADAPTER_WORDS = {"nic", "hca", "adapter", "netdev"}
_HOST_WORDS = {"host", "node", "server", "device"}
_UPLINK_WORDS = {"uplink", "up"}


class DeviceColumn(NamedTuple):
    position: int
    ports: list[int]  # several hold the parts of one name, such as an adapter and its port
    uplink_ports: list[int]
    kind: int | None = None  # NetBox's side_a_type


class PlanColumns(NamedTuple):
    """Cables join each tier to the next. A list of cables has two tiers, which are its two ends."""

    tiers: list[list[DeviceColumn]]
    lists_cables: bool
    has_hosts: bool  # in its first tier
    is_netbox_export: bool
    network: int | None
    status: int | None
    cable_type: int | None


def plan_columns(headings: Sequence[str], columns: Columns, rows: Sequence[Cells]) -> PlanColumns:
    words = [telling_words(heading) for heading in headings]

    def find(*spellings: str) -> int | None:
        return next((position for position, each in enumerate(words) if " ".join(each) in spellings), None)

    has_hosts = not columns.has_cables and "device" in columns.shared
    if columns.has_cables:
        ends = zip(columns.ends, "ab", strict=True)
        tiers = [[DeviceColumn(end["device"], [], [], find(f"{side} type"))] for end, side in ends]
    else:
        places = [[columns.shared["device"]]] if has_hosts else []
        places += (positions for __, positions in sorted(columns.tiers.items()))
        tiers = [[DeviceColumn(position, [], []) for position in tier] for tier in places]
    network = {**columns.shared, **columns.ends[0]}.get("network")
    is_export = find("termination a") is not None
    found = PlanColumns(
        tiers, columns.has_cables, has_hosts, is_export, network, find("status"), find("type", "cable type")
    )
    taken = {device.position for tier in tiers for device in tier}
    for position in sorted(set(range(len(headings))) - taken):
        if owner := _owner(position, headings, found, rows):
            (owner.uplink_ports if _UPLINK_WORDS & set(words[position]) else owner.ports).append(position)
    return found


def _owner(position: int, headings: Sequence[str], plan: PlanColumns, rows: Sequence[Cells]) -> DeviceColumn | None:
    """The device whose ports a column holds, if it holds any."""
    words, devices = telling_words(headings[position]), [device for tier in plan.tiers for device in tier]
    rest = [word for word in words if word not in _PORT_WORDS | _ADAPTER_WORDS | _UPLINK_WORDS]
    is_netbox_name = re.fullmatch("side [ab] name", " ".join(heading_words(headings[position])))
    if len(rest) == len(words) and not is_netbox_name:
        return None
    if not (is_netbox_name or set(words) & (_PORT_WORDS | _ADAPTER_WORDS)):  # Uplink alone may name a switch
        return None
    if plan.has_hosts and _ADAPTER_WORDS & set(words) and all(word == "rail" or word.isdigit() for word in rest):
        return devices[0]
    if rest:
        return _named(rest, position, headings, plan)
    if _UPLINK_WORDS & set(words):
        return plan.tiers[plan.has_hosts][0] if len(plan.tiers) > plan.has_hosts else None
    if plan.has_hosts and _holds_host_ports(position, rows):
        return devices[0]
    return _nearest(devices, position)


def _named(words: list[str], position: int, headings: Sequence[str], plan: PlanColumns) -> DeviceColumn | None:
    devices = [device for tier in plan.tiers for device in tier]
    if same := [device for device in devices if telling_words(headings[device.position]) == words]:
        return _nearest(same, position)
    if plan.lists_cables:
        sides = {**SIDES, "1": 0, "2": 1}
        if side := next((word for word in words if word in sides), None):
            return devices[sides[side]] if set(words) <= {side, "switch", *_HOST_WORDS} else None
    if words == ["switch"]:
        return _nearest(devices[plan.has_hosts :] or devices, position)
    if len(words) == 1 and words[0] in _HOST_WORDS and (plan.has_hosts or plan.lists_cables):
        return devices[0]
    alike = [device for device in devices if set(words) < set(telling_words(headings[device.position]))]
    return _nearest(alike, position) if alike else None  # Leaf port, beside Leaf switch


def _nearest(devices: Sequence[DeviceColumn], position: int) -> DeviceColumn:
    """A port's column follows its device's."""
    before = [device for device in devices if device.position < position]
    return max(before, key=lambda device: device.position) if before else devices[0]


def _holds_host_ports(position: int, rows: Sequence[Cells]) -> bool:
    cells = [cell for row in rows if (cell := row.cells.get(position))]
    return 2 * sum(map(looks_like_a_host_port, cells)) > len(cells)


def looks_like_a_host_port(port: str) -> bool:
    is_switch_port = re.fullmatch(r"ib[0-9]+(/[0-9]+)+", port)
    return (is_host_port(port) or is_pci_address(port) or port.casefold().startswith("hca")) and not is_switch_port
