"""Keeps former names in Slinky's file, with no hosts.

Slurm saves the ``Topology=`` of each node, and won't start while one names a topology, block or switch that the file
lacks. We can't see when the last such node is gone, so once Nodes are annotated, a name outlasts its hosts.
"""

from __future__ import annotations

import itertools
from collections.abc import Collection, Set
from dataclasses import replace

from ....module_utils._manage.slurm.mark import is_ours
from ....module_utils._node.base.errors import RackwiseError
from ..inputs.block_sizes import widths_of
from ..inputs.declaring import PREFIX
from ..inputs.hostlist import abridge
from ..model.layout import Block, BlockLayout, FlatLayout, Layout, Switch, TreeLayout
from ..slurm.layout.parse_conf import parse_topology_conf
from ..slurm.layout.parse_yaml import parse_topology_yaml
from ..slurm.layout.write import to_topology_conf, to_topology_yaml
from ..slurm.site.controller import YAML_SINCE
from ..slurm.site.topologies import CONF, DEFAULT_NAME, Layouts, Topologies, Topology
from .nodes import Node
from .slinky_spec import SPEC_KEY, Place, places_in, places_of

_LIST = "# Kept without hosts, since Slurm may have saved them with its nodes: "
_PADDING = "rackwise-padding"
_WHOLE = ""  # in place of a block or switch: the topology itself


def former_names(text: str) -> set[Place]:
    """Those that a file of ours lists in its last line."""
    parts = (part.partition(":") for part in text.partition(f"\n{_LIST}")[2].split())
    return {(topology, name) for topology, __, name in parts if is_ours(text)}


def without_former_names(file: str, text: str) -> str:
    """The file as it was planned, for the next plan to build on."""
    former = former_names(text)
    if not former:
        return text
    if file == CONF:
        return to_topology_conf(_without(parse_topology_conf(text, file), DEFAULT_NAME, former))
    parsed = parse_topology_yaml(text, file)
    kept = {name: _without(each, name, former) for name, each in parsed.layouts.items() if (name, _WHOLE) not in former}
    return to_topology_yaml(kept, parsed.cluster_default)


def names_in_use(nodes: Collection[Node], installed: Set[Place]) -> set[Place]:
    """Others' annotations count only where they work now. They may give the whole path to a leaf."""
    theirs = places_in(node.spec for node in nodes if not node.our_spec)
    steps = {(topology, step) for topology, path in theirs for step in path.split(":")}
    return places_in(node.our_spec for node in nodes) | ((theirs | steps) & installed)


def names_to_keep(topologies: Topologies, saved: Set[Place], in_use: Set[Place], compact: bool) -> set[Place]:
    """Only compacting drops a name that Slurm may have saved, and then not while a Node has it."""
    if topologies.file == CONF and is_too_old(topologies.named[DEFAULT_NAME]):
        return set()
    compacted = {name for name, each in topologies.named.items() if each.blocks.compact}
    lasting = {(name, unit) for name, unit in saved if not (compact or name in compacted or unit.startswith(_PADDING))}
    return {(name, unit) for name, unit in {*lasting, *in_use} if topologies.file != CONF or name == DEFAULT_NAME}


def is_too_old(topology: Topology) -> bool:
    """For topology.yaml, ``Topology=`` and names without hosts, which came together."""
    return (topology.blocks.slurm_version or YAML_SINCE) < YAML_SINCE


def refuse_lost_leaves(before: Layouts, after: Layouts, in_use: Set[Place]) -> None:
    """The one name that can't be kept: Slurm takes a node only under a switch that has no others below it."""
    if lost := (in_use & _upper_switches(after)) - _upper_switches(before):
        raise RackwiseError(
            f"{abridge({unit for __, unit in lost})} would stop being a leaf switch, and Slurm won't start while it "
            f"has a node there; first take {SPEC_KEY} off those Nodes, as a run with {PREFIX}kubernetes_state=absent "
            "does for its hosts"
        )


def text_keeping(topologies: Topologies, layouts: Layouts, wanted: Set[Place]) -> str:
    """The file of ``layouts``, with those of the ``wanted`` names that they lack."""
    planned, whole = places_of(layouts), dict(layouts)
    lacking = sorted(place for place in wanted - planned if place[1] != _WHOLE)
    for name, places in itertools.groupby(lacking, lambda place: place[0]):
        # A flat topology takes any name.
        whole[name] = _with(layouts.get(name, FlatLayout()), [unit for __, unit in places])
    added = {*lacking, *(places_of(whole) - planned), *((name, _WHOLE) for name in whole.keys() - layouts.keys())}
    listed = " ".join(f"{topology}:{unit}" for topology, unit in sorted(added))
    return topologies.text(whole) + (f"{_LIST}{listed}\n" if added else "")


def _upper_switches(layouts: Layouts) -> set[Place]:
    trees = {name: layout for name, layout in layouts.items() if isinstance(layout, TreeLayout)}
    return {(name, switch.name) for name, tree in trees.items() for switch in tree.switches if switch.children}


def _with(layout: Layout, names: list[str]) -> Layout:
    if isinstance(layout, TreeLayout):
        return replace(layout, switches=(*layout.switches, *map(Switch, names)))
    if isinstance(layout, BlockLayout):
        # Slurm refuses large jobs if the list ends in part of a group.
        short = -(len(layout.blocks) + len(names)) % widths_of(layout.sizes)[-1]
        padding = [f"{_PADDING}{number}" for number in range(short)]
        return replace(layout, blocks=(*layout.blocks, *map(Block, [*names, *padding])))
    return layout


def _without(layout: Layout, topology: str, former: Set[Place]) -> Layout:
    if isinstance(layout, TreeLayout):
        return replace(layout, switches=tuple(each for each in layout.switches if (topology, each.name) not in former))
    if isinstance(layout, BlockLayout):
        return replace(layout, blocks=tuple(each for each in layout.blocks if (topology, each.name) not in former))
    return layout
