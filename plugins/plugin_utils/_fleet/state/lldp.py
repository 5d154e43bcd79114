"""``lldp.json``: a host's last known LLDP neighbours."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime

from ....module_utils._node.model.facts.node import NodeFacts, plain
from ....module_utils._node.model.lldp_formats import Neighbour
from ..inputs.decode import decode
from ..inputs.times import as_time, now, stamp
from .folder import FORMAT, State, host_file

LLDP_FILE = "lldp.json"


@dataclass(frozen=True)
class LldpRecord:
    neighbours: tuple[Neighbour, ...]
    interfaces: tuple[str, ...] = ()  # the host's rackwise_lldp_interfaces
    roce_gbps: dict[str, float] = field(default_factory=dict)  # by interface


def store_lldp(state: State, host: str, neighbours: object, interfaces: tuple[str, ...], facts: NodeFacts) -> None:
    """``neighbours`` are what ``lldp_info`` returned."""
    record = {"neighbours": neighbours, "interfaces": interfaces, "roce_gbps": _roce_gbps(facts)}
    name, data = host_file(host, LLDP_FILE), plain(decode(LldpRecord, record, "lldp_info"))
    stored = {**(state.load_or_set_aside(name, dict) or {}), "seen": None}
    state.write(name, {"seen": stamp(now()), **data}, counts=stored != {"format": FORMAT, "seen": None, **data})


def forget_lldp(state: State, host: str) -> None:
    state.write_text(host_file(host, LLDP_FILE), None)


def _roce_gbps(facts: NodeFacts) -> dict[str, float]:
    return {
        netdev.name: port.rate_gbps or 0
        for device in (facts.rdma.devices if facts.rdma else ())
        for port in device.ports
        for netdev in port.netdevs
        if device.is_adapter and port.link_layer == "Ethernet"
    }


def lldp_seen(state: State, host: str) -> datetime | None:
    """When its lldpd last answered, if that was noted."""
    return state.load(
        host_file(host, LLDP_FILE), lambda data: as_time(data["seen"], "seen") if "seen" in data else None
    )


def load_lldp(state: State, host: str) -> LldpRecord | None:
    return state.load(host_file(host, LLDP_FILE), lambda data: decode(LldpRecord, data, "lldp"))
