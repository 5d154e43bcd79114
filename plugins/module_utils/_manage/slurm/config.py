"""The little of ``slurm.conf`` that bears on our files."""

from __future__ import annotations

import glob
import os
import re
from typing import Iterator, NamedTuple

from ..._node.base.atomic import read_text
from ..._node.base.errors import RackwiseError

USUAL_PATHS = ("/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/usr/local/etc/slurm.conf")
NODES_FILE = "rackwise-nodes.conf"
MAX_INCLUDE_DEPTH = 10

_NODE_USER_KEYS = ("partitionname", "nodeset", "nodes", "feature", "topology")
_PAIR = re.compile(r'(?<![A-Za-z0-9_])([A-Za-z0-9_]+)\s*=\s*(?:"([^"]*)"|(\S*))')


class SlurmConfig(NamedTuple):
    path: str
    cluster: str
    state_folder: str
    topology_plugin: str | None  # block, tree and so on
    plugin_dir: str | None
    gres_types: tuple[str, ...]
    socket_kind: str
    allows_ecores: bool
    includes_nodes: bool  # our file of node lines
    nodes: tuple[str, ...]  # the hostlists of all other node lines
    nodes_with_gres: tuple[str, ...]
    node_users: tuple[str, ...]  # the lines that name nodes or topologies, cut down to that

    @property
    def folder(self) -> str:
        return os.path.dirname(self.path)


def read_config(given: str | None) -> SlurmConfig:
    candidates = [given] if given else list(filter(None, (os.environ.get("SLURM_CONF"), *USUAL_PATHS)))
    path = next(filter(os.path.isfile, candidates), None)
    if path is None:
        raise RackwiseError(f"this is not a Slurm controller: there is no {' or '.join(candidates)}")
    settings: dict[str, str] = {}
    lines = list(_lines(os.path.abspath(path), os.path.dirname(os.path.abspath(path)), settings))
    slurmd_parameters = settings.get("slurmdparameters", "").lower()
    as_socket = re.search(r"(l3cache|numa_node)_as_socket", slurmd_parameters)
    return SlurmConfig(
        path=os.path.abspath(path),
        cluster=settings.get("clustername", "").lower(),
        state_folder=settings.get("statesavelocation", "/var/spool"),
        topology_plugin=settings.get("topologyplugin", "").rpartition("/")[2].lower() or None,
        plugin_dir=settings.get("plugindir"),
        gres_types=tuple(filter(None, settings.get("grestypes", "").split(","))),
        socket_kind=as_socket.group(1) if as_socket else "package",
        allows_ecores="allow_ecores" in slurmd_parameters,
        includes_nodes=NODES_FILE in settings,
        nodes=tuple(line["nodename"] for line in lines if line.get("nodename", "default").lower() != "default"),
        nodes_with_gres=tuple(line["nodename"] for line in lines if "nodename" in line and line.get("gres")),
        node_users=tuple(
            " ".join(f"{key}={value}" for key, value in line.items() if key in _NODE_USER_KEYS and value)
            for line in lines
            if "partitionname" in line or "nodeset" in line
        ),
    )


def _lines(path: str, folder: str, settings: dict[str, str], depth: int = 0) -> Iterator[dict[str, str]]:
    """Each line's pairs, with keys in lower case. They are also gathered in ``settings``, which ``Include`` needs."""
    if depth > MAX_INCLUDE_DEPTH:
        raise RackwiseError(f"{path}: Include lines are nested more than {MAX_INCLUDE_DEPTH} deep")
    text = re.sub(r"(?<!\\)#.*", "", read_text(path) or "")
    for line in re.sub(r"\\[ \t\r]*\n", "", text).splitlines():
        include = re.fullmatch(r"\s*include\s+(\S+)\s*", line, re.IGNORECASE)
        if include and os.path.basename(include.group(1).strip('"')) == NODES_FILE:
            settings[NODES_FILE] = ""
        elif include:
            name = include.group(1).strip('"').replace("%c", settings.get("clustername", "").lower())
            for included in sorted(glob.glob(os.path.join(glob.escape(folder), name))):
                yield from _lines(included, folder, settings, depth + 1)
        else:
            pairs = {key.lower(): quoted or bare for key, quoted, bare in _PAIR.findall(line)}
            settings.update(pairs)
            yield pairs
