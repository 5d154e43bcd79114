"""Decides what to put on a Slurm controller, and refuses what would not be safe."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from .....module_utils._manage.slurm.config import NODES_FILE
from .....module_utils._manage.slurm.mark import is_ours
from .....module_utils._node.base.errors import RackwiseError
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...inputs.slurm_version import read_version
from ...inputs.variables import Variables
from ...model.layout import FlatLayout, Layout
from ...model.members import Member
from ...model.placement import Placements
from ..layout.compare import compare_layouts, homes, hosts_in, mismatches
from .controller import CONF_PLUGINS, SlurmInfo
from .safeguards import REMOVAL_ADVICE, is_foreign, refuse_losses
from .topologies import (
    CONF,
    DEFAULT_NAME,
    YAML,
    Layouts,
    Topologies,
    Topology,
    describe,
    kind_of,
    lay_out,
    layout_notes,
)


class Installation(NamedTuple):
    files: Mapping[str, str | None] = {}
    layouts: Mapping[str, Layout] = {}
    adopted: tuple[str, ...] = ()
    plugin: str | None = None  # the one that the files are meant for
    report: tuple[str, ...] = ()

    def __or__(self, other: Installation) -> Installation:
        return Installation(
            {**self.files, **other.files},
            {**self.layouts, **other.layouts},
            self.adopted + other.adopted,
            self.plugin or other.plugin,
            self.report + other.report,
        )


def plan_installation(
    controller: SlurmInfo,
    variables: Variables,
    topologies: Topologies,
    placements: Mapping[str, Placements],
    stored: Mapping[str, Layout | None],
    members: Sequence[Member],
) -> Installation:
    files = _other_file(controller, topologies.file)
    adopted = _adopted(controller, topologies.file, variables)
    installed = controller.installed.layouts
    earlier, nodes = _earlier_names(topologies, installed), controller.node_names
    if not controller.running:  # only a running controller can list its dynamic nodes
        nodes |= hosts_in(installed)
    layouts, report = {}, [f"Slurm {controller.version}: {controller.path(topologies.file)}"]
    for name, topology in topologies.named.items():
        before = installed[earlier[name]] if name in earlier else None
        known = {host: place for host, place in placements[name].items() if host in nodes}
        layout = lay_out(
            _for_plugin(topology, controller) if topologies.file == CONF else topology,
            known,
            _previous(stored[name], before),
            read_version(controller.version, "slurmctld -V"),
        )
        if layout is None:
            raise RackwiseError("no node of slurm.conf has an accelerator domain or a place in a fabric")
        layouts[name] = layout
        lines = _changes(layout, before, topologies.file)
        report += (f"  {name}: {line}" if topologies.file == YAML else f"  {line}" for line in lines)

    text = topologies.text(layouts)
    _refuse_losses(controller, layouts, earlier, variables, members)
    plugin = None if topologies.file == YAML else kind_of(layouts[DEFAULT_NAME])
    report += (f"  {line}" for line in _strangers(nodes, placements, layouts, members))
    if not controller.reads(topologies.file):
        report.append(f"  Slurm ignores the file until slurm.conf has TopologyPlugin=topology/{plugin}")
    return Installation({**files, topologies.file: text}, layouts, adopted, plugin, tuple(report))


def plan_removal(controller: SlurmInfo) -> Installation:
    """Our files go, and those that they replaced come back."""
    files = {name: controller.backups.get(name) for name, text in controller.files.items() if is_ours(text)}
    left = {name for name, text in {**controller.files, **files}.items() if text is not None}
    if files.keys() & {CONF, YAML} and not left & {CONF, YAML} and controller.plugin in CONF_PLUGINS:
        raise RackwiseError(f"Slurm would not start without {CONF}; take TopologyPlugin out of slurm.conf first")
    if controller.includes_nodes and NODES_FILE in files.keys() - left:
        raise RackwiseError(f"Slurm would not start without {NODES_FILE}; take its Include out of slurm.conf first")
    report = (f"{controller.path(name)}: {'restored' if text else 'removed'}" for name, text in files.items())
    # Slurm may have yet to load what an earlier run restored.
    restored = {name: text for name, text in controller.files.items() if controller.backups.get(name) == text}
    return Installation({**restored, **files}, report=tuple(report))


def _other_file(controller: SlurmInfo, file: str) -> dict[str, str | None]:
    """A topology.yaml overrides topology.conf, on a Slurm that knows it."""
    if file == YAML and not controller.reads_yaml:
        raise RackwiseError(f"{PREFIX}slurm_topologies needs Slurm 25.05 or later, and this is {controller.version}")
    if file == YAML or YAML not in controller.files or not controller.reads_yaml:
        return {}
    if not is_ours(controller.files[YAML]):
        raise RackwiseError(
            f"{controller.path(YAML)} would override {CONF}; remove it, or describe it in {PREFIX}slurm_topologies"
        )
    return {YAML: None}


def _adopted(controller: SlurmInfo, file: str, variables: Variables) -> tuple[str, ...]:
    """Overriding someone else's topology.conf with a topology.yaml needs the same consent as replacing it."""
    replaced = file if file in controller.files else controller.file_in_force or file
    return (file,) if is_foreign(controller, replaced, variables) and replaced == file else ()


def _for_plugin(topology: Topology, controller: SlurmInfo) -> Topology:
    if controller.plugin in (None, "default", "flat", "none"):
        return topology
    if controller.plugin not in CONF_PLUGINS or topology.kind not in ("auto", controller.plugin):
        raise RackwiseError(
            f"slurm.conf has TopologyPlugin=topology/{controller.plugin}, "
            f"which can't read the file of {PREFIX}slurm_topology={topology.kind}"
        )
    return topology._replace(kind=controller.plugin)


def _earlier_names(topologies: Topologies, installed: Layouts) -> dict[str, str]:
    """Names change, as when a site moves between the two files. Then the one layout left of a kind is the same one."""
    earlier = {name: name for name in topologies.named if name in installed}
    for name, topology in topologies.named.items():
        spare = (each for each in installed if each not in earlier.values())
        alike = [each for each in spare if topology.kind in ("auto", kind_of(installed[each]))]
        if name not in earlier and len(alike) == 1:
            earlier[name] = alike[0]
    return earlier


def _previous(stored: Layout | None, installed: Layout | None) -> Layout | None:
    """The stored layout knows more than a file can say, but counts only while it describes that file."""
    return stored if installed is None or (stored and not mismatches(stored, installed)) else installed


def _changes(layout: Layout, before: Layout | None, file: str) -> Iterator[str]:
    yield from describe(layout)
    changes = compare_layouts(before, layout)
    yield "; ".join(
        f"{what} {len(hosts)}" + (f" ({abridge(hosts)})" if hosts else "") for what, hosts in changes._asdict().items()
    )
    yield from layout_notes(layout, None, file)


def _strangers(
    nodes: Set[str], placements: Mapping[str, Placements], layouts: Layouts, members: Sequence[Member]
) -> Iterator[str]:
    if unknown := {host for each in placements.values() for host, place in each.items() if any(place)} - nodes:
        yield f"left out, since Slurm has no node of that name (see {PREFIX}slurm_name): {abridge(unknown)}"
    has_flat = any(isinstance(layout, FlatLayout) for layout in layouts.values())
    if not has_flat and (foreign := nodes - {member.slurm_name for member in members}):
        yield f"not in the inventory, so kept apart in jobs unless their own line has Topology=: {abridge(foreign)}"


def _refuse_losses(
    controller: SlurmInfo,
    layouts: Layouts,
    earlier: Mapping[str, str],
    variables: Variables,
    members: Sequence[Member],
) -> None:
    """``earlier`` has the installed name of each layout that has one."""
    installed = controller.installed.layouts
    gone = [name for name in controller.installed.names if name not in earlier.values()]
    if not variables.slurm_allow_removal and controller.file_in_force == YAML and gone:
        raise RackwiseError(f"the installed topology {' and '.join(gone)} would be removed; {REMOVAL_ADVICE}")
    old, new = hosts_in(installed), hosts_in(layouts)
    changes = [(old, new), *((set(homes(installed[was])), set(homes(layouts[name]))) for name, was in earlier.items())]
    unjudged = {member.slurm_name for member in members if member.record is None or not member.record.domain_known}
    refuse_losses(changes, unjudged, variables)
