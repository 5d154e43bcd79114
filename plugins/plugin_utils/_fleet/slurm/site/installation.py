"""Decides what to put on a Slurm controller, and refuses what would not be safe."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from .....module_utils._manage.slurm.mark import is_ours
from .....module_utils._node.base.errors import RackwiseError
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...inputs.variables import Variables
from ...model.layout import FlatLayout, Layout, TreeLayout
from ...model.layout_memory import LayoutMemory
from ...model.members import Member
from ...model.placement import Placements
from ...state.layouts import StoredLayout
from ..layout.compare import compare_layouts, hosts_in, mismatches
from ..layout.switch_names import adopting_names
from .controller import CONF_PLUGINS, SlurmInfo
from .safeguards import hosts_before_and_after, is_foreign, refuse_losses, refuse_lost_topologies
from .staying import Staying, places_in, who_stays
from .succession import Past, domain_reports, next_layout
from .topologies import (
    CONF,
    DEFAULT_NAME,
    YAML,
    Layouts,
    Topologies,
    Topology,
    describe,
    kind_of,
    layout_notes,
)


class Installation(NamedTuple):
    files: Mapping[str, str | None] = {}
    layouts: Mapping[str, Layout] = {}
    adopted: tuple[str, ...] = ()
    plugin: str | None = None  # the one that the files are meant for
    report: tuple[str, ...] = ()
    staying: Staying = Staying()

    def __or__(self, other: Installation) -> Installation:
        return Installation(
            {**self.files, **other.files},
            {**self.layouts, **other.layouts},
            self.adopted + other.adopted,
            self.plugin or other.plugin,
            self.report + other.report,
            Staying(self.staying.busy | other.staying.busy, self.staying.missing | other.staying.missing),
        )


def plan_installation(
    controller: SlurmInfo,
    variables: Variables,
    topologies: Topologies,
    placements: Mapping[str, Placements],
    stored: Mapping[str, StoredLayout],
    members: Sequence[Member],
    missing: Placements | None = None,
) -> Installation:
    """The ``missing`` hosts have left the inventory, and keep their last place if the installed file has them."""
    files = _other_file(controller, topologies.file)
    adopted = _adopted(controller, topologies.file, variables)
    installed, missing = controller.installed.layouts, missing or {}
    earlier, nodes = _earlier_names(topologies, installed), controller.node_names
    if not controller.running:  # only a running controller can list its dynamic nodes
        nodes |= hosts_in(installed)
    before = {name: installed[was] for name, was in earlier.items()}
    reports, is_own = domain_reports(members), is_ours(controller.files.get(controller.file_in_force or "", ""))

    def laid_out(name: str, kept: Set[str]) -> Layout:
        topology, past = topologies.named[name], _past(stored[name], before.get(name), is_own)
        known = {host: place for host, place in placements[name].items() if host in nodes}
        if kept and name in before:
            places = places_in(past.latest, kept, known)
            known |= places | {host: missing[host] for host in places if any(missing.get(host, ()))}
        wanted = _for_plugin(topology, controller) if topologies.file == CONF else topology
        if (layout := next_layout(wanted, known, reports, past, controller.release).layout) is None:
            raise RackwiseError("no node of slurm.conf has an accelerator domain or a place in a fabric")
        return layout

    layouts = {name: laid_out(name, frozenset()) for name in topologies.named}
    # A job keeps nodes that leave the topology, so a controller that can't be asked holds nothing back.
    leaving = (hosts_in(installed) - hosts_in(layouts)) & nodes
    if kept := who_stays(leaving, controller.busy_among(leaving, if_unknown_none=True), missing.keys()).hosts:
        layouts = {name: laid_out(name, kept) for name in topologies.named}
    staying = who_stays(kept & hosts_in(layouts), kept, missing.keys())

    text = topologies.text(layouts)
    refuse_lost_topologies(controller, earlier, variables)
    unjudged = {member.slurm_name for member in members if member.record is None or not member.record.domain_known}
    refuse_losses(hosts_before_and_after(installed, layouts, earlier), variables, unjudged, staying)
    plugin = None if topologies.file == YAML else kind_of(layouts[DEFAULT_NAME])
    report = [f"Slurm {controller.version}: {controller.path(topologies.file)}"]
    for name, layout in layouts.items():
        report += describe_change(name, layout, before.get(name), topologies.file)
    report += (f"  {line}" for line in _strangers(nodes - staying.hosts, placements, layouts, members))
    if not controller.reads(topologies.file):
        report.append(f"  Slurm ignores the file until slurm.conf has TopologyPlugin=topology/{plugin}")
    return Installation({**files, topologies.file: text}, layouts, adopted, plugin, tuple(report), staying)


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


def in_force(stored: Layout | None, installed: Layout | None) -> Layout | None:
    """The stored layout knows more than a file can say, but counts only while it describes that file."""
    return stored if installed is None or (stored and not mismatches(stored, installed)) else installed


def _past(stored: StoredLayout, installed: Layout | None, is_own: bool) -> Past:
    latest = in_force(stored.layout, installed)
    memory = stored.memory if latest is stored.layout else LayoutMemory()
    if isinstance(installed, TreeLayout) and not (is_own and latest is stored.layout):
        # A file of ours may have adopted names too, and only the layout that was installed can say which.
        known = stored.layout if is_own and stored.installed_on and isinstance(stored.layout, TreeLayout) else None
        latest = replace(installed, adopted=known.adopted) if known else adopting_names(installed)
    return Past(latest, memory, is_in_force=installed is not None)


def describe_change(name: str, layout: Layout, before: Layout | None, file: str) -> Iterator[str]:
    return (f"  {name}: {line}" if file == YAML else f"  {line}" for line in _changes(layout, before, file))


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
