"""What each host last heard over LLDP, kept in the state folder."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_bool, as_names
from ....module_utils._node.model.facts.node import NodeFacts, plain
from ....module_utils._node.model.lldp_formats import Neighbour
from ..inputs.decode import decode
from ..inputs.variables import Variables
from ..labels.node_settings import read_node_settings
from .folder import DamagedFileError, State, host_file

LLDP_FILE = "lldp.json"


class LldpSettings(NamedTuple):
    enabled: bool | None  # None where it is not set
    interfaces: tuple[str, ...]


@dataclass(frozen=True)
class LldpRecord:
    neighbours: tuple[Neighbour, ...]
    interfaces: tuple[str, ...] = ()  # the host's rackwise_lldp_interfaces
    roce_gbps: dict[str, float] = field(default_factory=dict)  # by interface


def read_lldp_settings(variables: Variables) -> LldpSettings:
    return LldpSettings(variables.get("lldp", as_bool, None), variables.get("lldp_interfaces", as_names, ()))


def record_neighbours(
    host: str,
    facts: NodeFacts,
    variables: Variables,
    state: State,
    run_module: Callable[[str, Mapping[str, object]], dict[str, Any]],
) -> None:
    """Ask a host that has ``rackwise_lldp`` on, and forget the answer of one that has it off."""
    settings, name = read_lldp_settings(variables), host_file(host, LLDP_FILE)
    if not settings.enabled:
        if settings.enabled is not None:
            state.write_text(name, None)
        return
    answer = run_module("lldp_info", read_node_settings(variables).probe_arguments())
    if answer.get("neighbours") is None:
        state.warnings.append(f"{host}: {answer.get('problem')}, so its LLDP neighbours stay as last recorded")
        return
    hearing = {"neighbours": answer["neighbours"], "interfaces": settings.interfaces, "roce_gbps": _roce_gbps(facts)}
    state.read_or_set_aside(name)
    state.write(name, plain(decode(LldpRecord, hearing, "lldp_info")))


def _roce_gbps(facts: NodeFacts) -> dict[str, float]:
    return {
        netdev.name: port.rate_gbps or 0
        for device in (facts.rdma.devices if facts.rdma else ())
        for port in device.ports
        for netdev in port.netdevs
        if device.is_adapter and port.link_layer == "Ethernet"
    }


def load_lldp(state: State, host: str) -> LldpRecord | None:
    name = host_file(host, LLDP_FILE)
    data = state.read(name)
    try:
        return None if data is None else decode(LldpRecord, data, "lldp")
    except RackwiseError as error:
        raise DamagedFileError(f"{state.path(name)} is damaged: {error}") from None
