"""Filters that turn placements into Slurm's topology files. Each is documented in the YAML file of its name."""

from __future__ import annotations

from collections.abc import Callable

from ..module_utils._node.base.values import as_mapping, as_name
from ..plugin_utils._ansible.filter import as_filter
from ..plugin_utils._fleet.model.layout import FlatLayout
from ..plugin_utils._fleet.model.placement import read_placements
from ..plugin_utils._fleet.model.plain_layout import plain_layout, read_block_layout, read_layout
from ..plugin_utils._fleet.slurm.layout import write
from ..plugin_utils._fleet.slurm.layout.blocks import block_layout
from ..plugin_utils._fleet.slurm.layout.options import read_block_options, read_tree_options
from ..plugin_utils._fleet.slurm.layout.tree import tree_layout


@as_filter
def slurm_blocks(
    placements: object,
    block_sizes: object = None,
    previous: object = None,
    slurm_version: object = None,
    **options: object,
) -> dict[str, object]:
    settings = read_block_options({"block_sizes": block_sizes, "slurm_version": slurm_version, **options})
    earlier = read_block_layout(previous, "previous") if previous else None
    return plain_layout(block_layout(read_placements(placements), settings, earlier))


@as_filter
def slurm_tree(placements: object, **options: object) -> dict[str, object]:
    return plain_layout(tree_layout(read_placements(placements), read_tree_options(options)))


@as_filter
def to_topology_conf(layout: object) -> str:
    return write.to_topology_conf(read_layout(layout, "layout"))


@as_filter
def to_topology_yaml(layouts: object, cluster_default: object = None) -> str:
    named = {
        as_name(name, "a topology's name"): FlatLayout() if data == "flat" else read_layout(data, f"layouts[{name}]")
        for name, data in as_mapping(layouts, "layouts").items()
    }
    return write.to_topology_yaml(
        named, None if cluster_default is None else as_name(cluster_default, "cluster_default")
    )


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {
            "slurm_blocks": slurm_blocks,
            "slurm_tree": slurm_tree,
            "to_topology_conf": to_topology_conf,
            "to_topology_yaml": to_topology_yaml,
        }
