"""The topology sources, in their default order of precedence."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from .....module_utils._node.base.values import as_choice
from ...inputs.variables import Variables
from . import cabling, infiniband, inventory, label, lldp, model, netq, nvlink, oci, pattern, rails
from .survey import Source

# Each checks its own variables, and gives None if they do not turn it on.
SOURCES: Mapping[str, Callable[[Variables], Source | None]] = {
    label.AUTHORITY: label.configure_authority,
    "inventory": inventory.configure,
    "label": label.configure,
    "cabling": cabling.configure,
    "model": model.configure,
    "pattern": pattern.configure,
    "oci": oci.configure,
    "nvlink": nvlink.configure,
    "netq": netq.configure,
    "infiniband": infiniband.configure,
    "lldp": lldp.configure,
    "rails": rails.configure,
}


def configure_sources(variables: Variables) -> dict[str, Source]:
    given = SOURCES if variables.topology_sources is None else variables.topology_sources
    order = [as_choice(name, "rackwise_topology_sources", SOURCES) for name in given]
    # A label that has authority keeps it, whatever the order.
    configured = {name: SOURCES[name](variables) for name in (label.AUTHORITY, *order)}
    return {name: source for name, source in configured.items() if source}
