"""The two files of node lines. They are also read back, as the memory of what each node had."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .....module_utils._manage.slurm.config import NODES_FILE
from .....module_utils._manage.slurm.install import GRES_FILE
from .....module_utils._manage.slurm.mark import is_ours
from .....module_utils._node.base.ordering import grouped
from ...inputs.hostlist import expand, fold, in_order
from ...inputs.variables import Variables
from ...model.node_lines import NodeLines
from ..layout.write import HEADER
from .nodes import SlurmHost, describe_nodes

_CORES_NOTE = "# Cores= is in Slurm's own core numbers, widened to whole sockets. It is left out where it would be all."
_OWN_LINES = "# From rackwise_slurm_gres_lines."
_FIRST_FIELDS = ("CPUs", "Sockets", "CoresPerSocket", "ThreadsPerCore", "RealMemory", "Gres", "Features")
_LINE = re.compile(r"^NodeName=(\S+) ([^#\n]*?)(?: # accelerators: ([0-9]+))?$", re.MULTILINE)


class NodeFiles(NamedTuple):
    files: Mapping[str, str]
    nodes: Mapping[str, NodeLines]
    earlier: Mapping[str, NodeLines]
    notes: Sequence[str]

    @property
    def gres_types(self) -> list[str]:
        listed = (item for lines in self.nodes.values() for item in lines.fields.get("Gres", "").split(","))
        return sorted({item.partition(":")[0] for item in listed if item})


def plan_node_files(
    hosts: Iterable[SlurmHost],
    variables: Variables,
    existing: Mapping[str, str],
    socket_kind: str = "package",
    uses_ecores: bool = False,
    names_mig_by_size: bool = False,
    absent: Mapping[str, NodeLines] | None = None,
) -> NodeFiles:
    """``absent`` has the last lines of hosts that the existing files lack."""
    earlier = read_node_files(existing)
    sockets, accepted = variables.slurm_socket or socket_kind, variables.slurm_accept_hardware
    nodes, notes = describe_nodes(
        hosts, {**(absent or {}), **earlier}, sockets, accepted, uses_ecores, names_mig_by_size
    )
    return NodeFiles(write_node_files(nodes, variables), nodes, earlier, notes)


def write_node_files(nodes: Mapping[str, NodeLines], variables: Variables) -> dict[str, str]:
    lines = _folded({name: (_node_line(each),) for name, each in nodes.items()})
    gres = _folded({name: each.gres for name, each in nodes.items()})
    own = [_OWN_LINES, *variables.slurm_gres_lines] if variables.slurm_gres_lines else []
    return {NODES_FILE: "\n".join([HEADER, *lines, ""]), GRES_FILE: "\n".join([HEADER, _CORES_NOTE, *gres, *own, ""])}


def _node_line(lines: NodeLines) -> str:
    fields = " ".join(f"{key}={value}" for key, value in sorted(lines.fields.items(), key=_field_order))
    return f"{fields} # accelerators: {lines.devices}" if lines.devices else fields


def _field_order(field: tuple[str, str]) -> tuple[int, str]:
    return (_FIRST_FIELDS.index(field[0]) if field[0] in _FIRST_FIELDS else len(_FIRST_FIELDS)), field[0]


def _folded(by_name: Mapping[str, tuple[str, ...]]) -> Iterator[str]:
    for lines, names in grouped(in_order(by_name), lambda name: by_name[name]).items():
        yield from (f"NodeName={fold(names)} {line}" for line in lines)


def line_fields(line: str) -> dict[str, str]:
    return dict(re.findall(r"(?<!\S)(\S+?)=(\S*)", line))


def read_node_files(files: Mapping[str, str]) -> dict[str, NodeLines]:
    nodes_text, gres_text = (text if is_ours(text := files.get(name, "")) else "" for name in (NODES_FILE, GRES_FILE))
    gres = defaultdict(list)
    for hostlist, line, _count in _LINE.findall(gres_text.partition(_OWN_LINES)[0]):
        for name in expand(hostlist):
            gres[name].append(line)
    return {
        name: NodeLines(line_fields(line), tuple(gres[name]), int(count or 0))
        for hostlist, line, count in _LINE.findall(nodes_text)
        for name in expand(hostlist)
    }
