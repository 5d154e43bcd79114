"""Writes layouts as ``topology.conf`` and ``topology.yaml``."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from .....module_utils._manage.slurm.mark import MARK
from .....module_utils._node.base.errors import RackwiseError, errors_at
from .....module_utils._node.base.values import as_choice, refuse
from ...inputs.hostlist import fold
from ...model.layout import BlockLayout, FlatLayout, Layout, Switch, TreeLayout
from .checks import check_layout

FORMAT = 1

HEADER = f"{MARK}{FORMAT}. Changes made by hand are lost at the next run."
_TOPOLOGY_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
# In topology.conf a backslash at the end of a comment would join the next line to it.
_UNSAFE_IN_COMMENT = re.compile(r"[^ -\[\]-~]")
_MAX_COMMENT = 200


def to_topology_conf(layout: Layout) -> str:
    if isinstance(layout, FlatLayout):
        raise RackwiseError("a flat topology has no topology.conf; set TopologyPlugin=topology/flat instead")
    check_layout(layout)
    return "\n".join([HEADER, *_conf_lines(layout), ""])


def to_topology_yaml(layouts: Mapping[str, Layout], cluster_default: str | None = None) -> str:
    """Several topologies, for partitions to choose from. The default is the first, unless one is named."""
    if not layouts:
        raise RackwiseError("topology.yaml needs at least one topology")
    default = next(iter(layouts)) if cluster_default is None else as_choice(cluster_default, "cluster_default", layouts)
    lines = [HEADER, "---"]
    for name, layout in layouts.items():
        if not _TOPOLOGY_NAME.fullmatch(name):
            raise refuse(name, "a topology's name", "up to 64 letters, digits and characters of '_.-'")
        lines += [f"- topology: {json.dumps(name)}", f"  cluster_default: {json.dumps(name == default)}"]
        with errors_at(f"topology {name}"):
            lines += _yaml_lines(layout)
    return "\n".join([*lines, ""])


def _comment(name: str, text: str, indent: str = "") -> list[str]:
    return [f"{indent}# {name}: {_UNSAFE_IN_COMMENT.sub('?', text[:_MAX_COMMENT])}"] if text else []


def _entries(layout: BlockLayout | TreeLayout) -> Sequence[Switch]:
    """Both files write a block as they would a switch without children."""
    if isinstance(layout, TreeLayout):
        return layout.switches
    return [Switch(block.name, block.hosts, note=block.owner if block.hosts else "") for block in layout.blocks]


def _conf_lines(layout: BlockLayout | TreeLayout) -> Iterator[str]:
    name_key = "BlockName" if isinstance(layout, BlockLayout) else "SwitchName"
    for entry in _entries(layout):
        yield from _comment(entry.name, entry.note)
        fields = {name_key: entry.name, "Switches": fold(entry.children), "Nodes": fold(entry.hosts)}
        yield " ".join(f"{key}={value}" for key, value in fields.items() if value)
    if isinstance(layout, BlockLayout) and layout.sizes:
        yield f"BlockSizes={','.join(map(str, layout.sizes))}"


def _yaml_lines(layout: Layout) -> Iterator[str]:
    """Written by hand, because a YAML library would drop the comments and add anchors, which stop Slurm."""
    if isinstance(layout, FlatLayout):
        yield "  flat: true"
        return
    check_layout(layout)
    if isinstance(layout, BlockLayout):
        yield "  block:"
        if layout.sizes:
            yield f"    block_sizes: {list(layout.sizes)}"
        yield "    blocks:"
    else:
        yield from ("  tree:", "    switches:")
    name_key, indent = "block" if isinstance(layout, BlockLayout) else "switch", " " * 6
    for entry in _entries(layout):
        yield from _comment(entry.name, entry.note, indent)
        yield f"{indent}- {name_key}: {json.dumps(entry.name)}"
        hostlists = {"children": fold(entry.children), "nodes": fold(entry.hosts)}
        yield from (f"{indent}  {key}: {json.dumps(value)}" for key, value in hostlists.items() if value)
