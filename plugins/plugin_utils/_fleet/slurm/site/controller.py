"""What is known of a Slurm controller."""

from __future__ import annotations

import functools
import posixpath
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from .....module_utils._manage.slurm.config import NODES_FILE
from .....module_utils._manage.slurm.controller import UNNAMED
from .....module_utils._node.base.errors import RackwiseError
from ...inputs.hostlist import expand
from ...inputs.slurm_version import read_version
from ..layout.compare import hosts_in, mismatches
from ..layout.parse_conf import parse_show_topology, parse_topology_conf
from ..layout.parse_yaml import TopologyFile, parse_topology_yaml
from .topologies import CONF, DEFAULT_NAME, YAML, Layouts

YAML_SINCE = (25, 5)
ECORES_HIDDEN_SINCE = (23, 2)
CONF_PLUGINS = ("block", "tree")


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

    @property
    def uses_ecores(self) -> bool:
        return self.allows_ecores or read_version(self.version, "slurmctld -V") < ECORES_HIDDEN_SINCE

    def path(self, file: str) -> str:
        return posixpath.join(self.folder, file)

    @functools.cached_property
    def node_names(self) -> frozenset[str]:
        return frozenset(name for hostlist in self.nodes for name in expand(hostlist))

    @property
    def reads_yaml(self) -> bool:
        return read_version(self.version, "slurmctld -V") >= YAML_SINCE

    @property
    def file_in_force(self) -> str | None:
        return next((name for name in ((YAML, CONF) if self.reads_yaml else (CONF,)) if name in self.files), None)

    def reads(self, file: str) -> bool:
        """Whether ``slurm.conf`` has Slurm use a file."""
        return {CONF: self.plugin in CONF_PLUGINS, NODES_FILE: self.includes_nodes}.get(file, True)

    def differences(self, files: Collection[str], layouts: Layouts, shown: Mapping[str, str | None]) -> list[str]:
        """How what Slurm shows differs from these layouts. Nodes that no file of ours has had place themselves."""
        if CONF in files and not self.reads(CONF):
            return []
        ours = hosts_in(layouts) | hosts_in(self.installed.layouts)
        found = []
        for name, layout in layouts.items():
            text = shown.get(name, shown.get(UNNAMED))
            if text is None:
                found.append(f"Slurm does not show the topology {name}")
            else:
                found += mismatches(layout, parse_show_topology(text), among=ours)
        return found

    def lacks(self, files: Collection[str], layouts: Layouts) -> bool:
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
