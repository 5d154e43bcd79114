"""What is known of a Slurm controller."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Collection, Mapping, Set
from dataclasses import dataclass, field, replace

from .....module_utils._manage.slurm.config import NODES_FILE
from .....module_utils._manage.slurm.controller import UNNAMED, UNSIZED
from .....module_utils._node.base.errors import RackwiseError
from ...inputs.hostlist import expand
from ...inputs.slurm_version import Version, read_version
from ...model.layout import BlockLayout, Layout, TreeLayout
from ..layout.compare import hosts_in, mismatches
from ..layout.parse_conf import parse_show_topology, parse_topology_conf
from ..layout.parse_yaml import TopologyFile, parse_topology_yaml
from .node_files import line_fields, read_node_files
from .node_sizes import NodeSize, read_size
from .topologies import CONF, DEFAULT_NAME, YAML, Layouts

OLDEST = (22, 5)
ECORES_HIDDEN_SINCE = (23, 2)
RECONFIGURE_RESTARTS_SINCE = (23, 11)
YAML_SINCE = (25, 5)
CONF_PLUGINS = ("block", "tree")

Files = Mapping[str, str | None]  # by name, with None for one that is removed


@dataclass(frozen=True)
class SlurmInfo:
    """The answer of the ``slurm_info`` module."""

    version: str
    folder: str
    plugin: str | None
    nodes: tuple[str, ...]
    nodes_elsewhere: tuple[str, ...]
    includes_nodes: bool
    gres_types: tuple[str, ...]
    socket_kind: str
    files: dict[str, str]
    not_yet_read: tuple[str, ...]
    backups: dict[str, str]
    running: bool
    loaded: dict[str, str | None]
    gres_elsewhere: tuple[str, ...] = ()
    allows_ecores: bool = False
    cluster: str = ""
    nodes_in_use: tuple[str, ...] = ()
    loaded_plugin: str | None = None
    loaded_nodes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    busy: tuple[str, ...] | None = ()

    @property
    def release(self) -> Version:
        return read_version(self.version, "slurmctld -V")

    @property
    def uses_ecores(self) -> bool:
        return self.allows_ecores or self.release < ECORES_HIDDEN_SINCE

    @property
    def names_mig_by_size(self) -> bool:
        """Its detection asks the driver for a MIG profile only from 23.02.6."""
        return self.release < (23, 2) or bool(re.search(r"23\.02\.[0-5]\b", self.version))

    def path(self, file: str) -> str:
        return posixpath.join(self.folder, file)

    def changes_among(self, files: Files) -> dict[str, str | None]:
        return {name: text for name, text in files.items() if self.files.get(name) != text}

    def having(self, files: Files) -> SlurmInfo:
        """The controller once these are installed, and before it has read them."""
        return replace(self, files={name: text for name, text in {**self.files, **files}.items() if text is not None})

    @functools.cached_property
    def defined_elsewhere(self) -> Set[str]:
        return _names(self.nodes_elsewhere)

    @functools.cached_property
    def our_sizes(self) -> Mapping[str, NodeSize]:
        """Of the nodes that Slurm gets from our file."""
        nodes = read_node_files(self.files) if self.includes_nodes else {}
        return {name: read_size(lines.fields) for name, lines in nodes.items()}

    @functools.cached_property
    def sizes_in_force(self) -> Mapping[str, NodeSize]:
        """Of the nodes that jobs were given. Dynamic nodes are in no file, and are left out."""
        if not self.running:
            return self.our_sizes
        sizes = {line: read_size(line_fields(line)) for line in self.loaded_nodes}
        loaded = {name: sizes[line] for line, names in self.loaded_nodes.items() for name in names}
        return loaded | {name: self.our_sizes.get(name, loaded[name]) for name in self.loaded_nodes.get(UNSIZED, ())}

    @functools.cached_property
    def node_names(self) -> Set[str]:
        """The nodes that Slurm has once it has read its files."""
        return (_names(self.nodes) - self.sizes_in_force.keys()) | self.defined_elsewhere | self.our_sizes.keys()

    def busy_among(self, hosts: Set[str], if_unknown_none: bool = False) -> Set[str]:
        """Jobs run on while the controller is down, and then any node may have one."""
        if self.busy is None:
            return frozenset() if if_unknown_none else hosts
        return hosts & _names(self.busy)

    @property
    def reads_yaml(self) -> bool:
        return self.release >= YAML_SINCE

    @property
    def file_in_force(self) -> str | None:
        return next((name for name in ((YAML, CONF) if self.reads_yaml else (CONF,)) if name in self.files), None)

    def reads(self, file: str) -> bool:
        """Whether ``slurm.conf`` has Slurm use a file."""
        return {CONF: self.plugin in CONF_PLUGINS, NODES_FILE: self.includes_nodes}.get(file, True)

    def differences(self, files: Files, layouts: Layouts, shown: Mapping[str, str | None]) -> list[str]:
        """How what Slurm shows differs from these layouts. Nodes that no file of ours has had place themselves."""
        if CONF in files and not self.reads(CONF):
            return []
        ours = hosts_in(layouts) | hosts_in(self.readable.layouts)
        known = self.having(files).node_names
        found = []
        for name, layout in layouts.items():
            text = shown.get(name, shown.get(UNNAMED))
            if text is None:
                found.append(f"Slurm does not show the topology {name}")
            else:
                found += mismatches(_among(layout, known), parse_show_topology(text), among=ours & known)
        return found

    def lacks(self, files: Files, layouts: Layouts) -> bool:
        """Whether the running controller has yet to load these. Slurm is asked, so no marker can go stale."""
        unread = [name for name in self.not_yet_read if name in files and self.reads(name)]
        return bool(unread or self.differences(files, layouts, self.loaded))

    @functools.cached_property
    def installed(self) -> TopologyFile:
        """What the file in force holds. Rings and toruses have a name, and no layout."""
        file = self.file_in_force
        try:
            if file == YAML:
                return parse_topology_yaml(self.files[YAML], self.path(YAML))
            layouts = {DEFAULT_NAME: parse_topology_conf(self.files[CONF], self.path(CONF))} if file else {}
        except RackwiseError as error:
            raise RackwiseError(f"{error}; mend or remove the file, so that its hosts can be accounted for") from None
        return TopologyFile(layouts, DEFAULT_NAME, tuple(layouts))

    @functools.cached_property
    def readable(self) -> TopologyFile:
        """As ``installed``, but a broken file holds nothing, so that an earlier one can still replace it."""
        try:
            return self.installed
        except RackwiseError:
            return TopologyFile({}, DEFAULT_NAME, ())


def _names(hostlists: Collection[str]) -> frozenset[str]:
    return frozenset(name for hostlist in hostlists for name in expand(hostlist))


def _among(layout: Layout, nodes: Set[str]) -> Layout:
    """Slurm passes over a name that is no node of its own, which an earlier file may hold."""

    def known(hosts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(host for host in hosts if host in nodes)

    if isinstance(layout, BlockLayout):
        return replace(layout, blocks=tuple(each._replace(hosts=known(each.hosts)) for each in layout.blocks))
    if isinstance(layout, TreeLayout):
        return replace(layout, switches=tuple(each._replace(hosts=known(each.hosts)) for each in layout.switches))
    return layout
