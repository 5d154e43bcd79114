"""The variables that apply to the fleet as a whole."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ....module_utils._node.base.values import as_pattern
from ..inputs.hostlist import as_hostlist
from ..inputs.variables import Variables
from ..labels.topology_labels import Schemes, read_label_schemes
from ..slurm.site.node_files import NodeFileSettings, read_node_file_settings
from ..slurm.site.topologies import Topologies, read_topologies
from ..topology.sources.registry import configure_sources
from ..topology.sources.survey import Source


@dataclass(frozen=True)
class FleetSettings:
    hosts: str  # an inventory pattern
    sources: Mapping[str, Source]
    label_schemes: Schemes
    topologies: Topologies
    node_files: NodeFileSettings | None
    forget: frozenset[str]  # hosts whose last placement is not to be kept


def read_fleet_settings(variables: Variables) -> FleetSettings:
    hosts = variables.get("fleet_hosts", as_pattern, "all")
    return FleetSettings(
        hosts,
        configure_sources(variables),
        read_label_schemes(variables),
        read_topologies(variables, hosts),
        read_node_file_settings(variables),
        variables.get("topology_forget", as_hostlist, frozenset()),
    )
