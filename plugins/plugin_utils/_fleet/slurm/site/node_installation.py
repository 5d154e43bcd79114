"""Decides how node lines go onto a controller."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from dataclasses import replace

from .....module_utils._manage.slurm.config import NODES_FILE
from .....module_utils._manage.slurm.install import GRES_FILE
from .....module_utils._manage.slurm.mark import is_ours
from .....module_utils._node.base.errors import RackwiseError
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge, counted, expand, fold, in_order
from ...inputs.variables import Variables
from .controller import SlurmInfo
from .installation import Installation
from .node_files import NodeFiles, plan_node_files, read_node_files
from .nodes import SlurmHost
from .safeguards import is_foreign, refuse_losses


def plan_nodes(
    controller: SlurmInfo, variables: Variables, hosts: Iterable[SlurmHost]
) -> tuple[Installation, SlurmInfo]:
    """Also gives the controller as it will be, with the nodes that these lines add."""
    planned = plan_node_files(hosts, variables, controller.files, controller.socket_kind, controller.uses_ecores)
    if not planned.nodes:
        raise RackwiseError("no Slurm host has a record to make a node line of; run rackwise.fleet.discover first")
    refuse_losses([(planned.earlier.keys(), planned.nodes.keys())], frozenset(), variables)
    obstacles = list(_obstacles(controller, planned))
    files, report = dict(planned.files), [controller.path(NODES_FILE), *(f"  {line}" for line in _changes(planned))]
    if not controller.includes_nodes:
        # Slurm reads gres.conf as soon as it is there, and it must not speak of nodes that are defined otherwise.
        del files[GRES_FILE]
        steps = [*obstacles, f"add 'Include {NODES_FILE}' above the partitions, and run again for {GRES_FILE}"]
        report += (f"  to use it, in slurm.conf: {step}" for step in steps)
        return Installation(files, report=tuple(report)), controller
    if obstacles:
        raise RackwiseError(f"slurm.conf includes {NODES_FILE}, so first {' and '.join(obstacles)}")
    has_foreign_gres = GRES_FILE in controller.files and not is_ours(controller.files[GRES_FILE])
    if has_foreign_gres and controller.gres_elsewhere and variables.slurm_gres_lines is None:
        raise RackwiseError(
            f"{controller.path(GRES_FILE)} also serves {','.join(controller.gres_elsewhere)}; "
            f"list the lines to keep, if any, in {PREFIX}slurm_gres_lines"
        )
    if controller.files.get(GRES_FILE) != files[GRES_FILE]:
        report.append(f"{controller.path(GRES_FILE)} is rewritten")
    adopted = tuple(name for name in files if is_foreign(controller, name, variables))
    remaining = (controller.node_names - planned.earlier.keys()) | planned.nodes.keys()
    after = replace(controller, nodes=(fold(in_order(remaining)),))
    return Installation(files, adopted=adopted, report=tuple(report)), after


def our_nodes(plan: Installation, controller: SlurmInfo) -> Set[str]:
    """The nodes that Slurm will get from our file."""
    text = plan.files.get(NODES_FILE, controller.files.get(NODES_FILE))
    return read_node_files({NODES_FILE: text}).keys() if text and controller.includes_nodes else frozenset()


def _obstacles(controller: SlurmInfo, planned: NodeFiles) -> Iterator[str]:
    if twice := {name for hostlist in controller.nodes_elsewhere for name in expand(hostlist) if name in planned.nodes}:
        yield f"take out the other NodeName lines of {abridge(twice)}"
    if not set(controller.gres_types).issuperset(planned.gres_types):
        yield f"set GresTypes={','.join(dict.fromkeys([*controller.gres_types, *planned.gres_types]))}"


def _changes(planned: NodeFiles) -> Iterator[str]:
    old, new = planned.earlier, planned.nodes
    changes = {
        "added": new.keys() - old.keys(),
        "changed": {name for name in new if name in old and old[name] != new[name]},
        "removed": old.keys() - new.keys(),
    }
    listed = (f"{what} {abridge(names)}" for what, names in changes.items() if names)
    yield "; ".join([counted(len(new), "node"), *listed])
    yield from planned.notes
