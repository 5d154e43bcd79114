"""The topology sources, in their default order of precedence."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from .....module_utils._node.base.values import as_choice
from ...inputs.variables import Variables
from ...model.source_answer import SourceAnswer
from . import cabling, infiniband, inventory, label, lldp, model, netq, nvlink, oci, pattern, rails
from .survey import Source, Survey


def _if_any(paths: tuple[str, ...], find: Callable[[tuple[str, ...], Survey], SourceAnswer]) -> Source | None:
    return partial(find, paths) if paths else None


# Each checks its own variables, and gives None if they do not turn it on.
SOURCES: Mapping[str, Callable[[Variables], Source | None]] = {
    label.AUTHORITY: label.configure_authority,
    "inventory": lambda _variables: inventory.find,
    "label": label.configure,
    "cabling": lambda variables: _if_any(variables.cabling_files, cabling.find),
    "model": lambda variables: _if_any(variables.model_files, model.find),
    "pattern": pattern.configure,
    "oci": lambda variables: _if_any(variables.oci_files, oci.find),
    "nvlink": lambda _variables: nvlink.find,
    "netq": lambda variables: _if_any(variables.netq_files, netq.find),
    # These two are always on, since scanning and asking lldpd are variables of single hosts.
    "infiniband": lambda variables: partial(infiniband.find, variables.infiniband_files),
    "lldp": lambda variables: partial(lldp.find, variables.lldp_files),
    "rails": rails.configure,
}


def configure_sources(variables: Variables) -> dict[str, Source]:
    given = SOURCES if variables.topology_sources is None else variables.topology_sources
    order = [as_choice(name, "rackwise_topology_sources", SOURCES) for name in given]
    # A label that has authority keeps it, whatever the order.
    configured = {name: SOURCES[name](variables) for name in (label.AUTHORITY, *order)}
    return {name: source for name, source in configured.items() if source}
