"""Decides how node lines go onto a controller."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace

from .....module_utils._manage.slurm.config import NODES_FILE
from .....module_utils._manage.slurm.install import GRES_FILE
from .....module_utils._manage.slurm.mark import is_ours
from .....module_utils._node.base.errors import RackwiseError
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge, counted
from ...inputs.variables import Variables
from ...model.node_lines import NodeLines
from .controller import SlurmInfo
from .installation import Installation
from .node_files import NodeFiles, plan_node_files, write_node_files
from .node_support import refuse_undetected_mig, refuse_unknown_options
from .nodes import SlurmHost
from .reloading import disrupted
from .safeguards import is_foreign, refuse_losses, refuse_named_nodes
from .staying import Staying, who_stays


def plan_nodes(
    controller: SlurmInfo,
    variables: Variables,
    hosts: Iterable[SlurmHost],
    missing: Set[str],
    absent: Mapping[str, NodeLines],
) -> Installation:
    """The ``missing`` hosts have left the inventory, and keep their lines. The ``absent`` have lost theirs."""
    hosts = list(hosts)
    refuse_unknown_options(hosts, controller.release)
    planned = plan_node_files(
        hosts,
        variables,
        controller.files,
        controller.socket_kind,
        controller.uses_ecores,
        controller.names_mig_by_size,
        absent,
    )
    if not planned.nodes:
        raise RackwiseError("no Slurm host has a record to make a node line of; run rackwise.fleet.discover first")
    refuse_undetected_mig(planned.nodes, controller.release)
    staying = _who_stays(controller, variables, planned, missing)
    nodes = {**planned.nodes, **{name: planned.earlier[name] for name in staying.hosts}}
    planned = planned._replace(nodes=nodes, files=write_node_files(nodes, variables))
    refuse_losses([(planned.earlier.keys(), nodes.keys())], variables, staying=staying)
    obstacles = list(_obstacles(controller, planned))
    changes = [describe_node_changes(planned.earlier, nodes), *planned.notes]
    files, report = dict(planned.files), [controller.path(NODES_FILE), *(f"  {line}" for line in changes)]
    if not controller.includes_nodes:
        # Slurm reads gres.conf as soon as it is there, and it must not speak of nodes that are defined otherwise.
        del files[GRES_FILE]
        steps = [*obstacles, f"add 'Include {NODES_FILE}' above the partitions, and run again for {GRES_FILE}"]
        resized = disrupted(controller, replace(controller.having(files), includes_nodes=True)) & nodes.keys()
        if endangered := controller.busy_among(resized, if_unknown_none=True):
            report.append(f"  drain {abridge(endangered)} first: jobs end where cores or Gres change")
        report += (f"  to use it, in slurm.conf: {step}" for step in steps)
        return Installation(files, report=tuple(report), staying=staying)
    if obstacles:
        raise RackwiseError(f"slurm.conf includes {NODES_FILE}, so first {' and '.join(obstacles)}")
    refuse_named_nodes(controller, controller.having(files))
    has_foreign_gres = GRES_FILE in controller.files and not is_ours(controller.files[GRES_FILE])
    if has_foreign_gres and controller.gres_elsewhere and variables.slurm_gres_lines is None:
        raise RackwiseError(
            f"{controller.path(GRES_FILE)} also serves {','.join(controller.gres_elsewhere)}; "
            f"list the lines to keep, if any, in {PREFIX}slurm_gres_lines"
        )
    if controller.files.get(GRES_FILE) != files[GRES_FILE]:
        report.append(f"{controller.path(GRES_FILE)} is rewritten")
    adopted = tuple(name for name in files if is_foreign(controller, name, variables))
    return Installation(files, adopted=adopted, report=tuple(report), staying=staying)


def _who_stays(controller: SlurmInfo, variables: Variables, planned: NodeFiles, missing: Set[str]) -> Staying:
    """Those whose line would go, or change in a way that ends jobs. One that moves to slurm.conf just goes."""
    leaving = planned.earlier.keys() - planned.nodes.keys() - controller.defined_elsewhere
    at_risk = disrupted(controller, controller.having(planned.files)) & controller.our_sizes.keys()
    busy = controller.busy_among(at_risk, if_unknown_none=variables.slurm_allow_removal)
    return who_stays(leaving | at_risk, busy, leaving & missing)


def _obstacles(controller: SlurmInfo, planned: NodeFiles) -> Iterator[str]:
    if twice := controller.defined_elsewhere & planned.nodes.keys():
        yield f"take out the other NodeName lines of {abridge(twice)}"
    if not set(controller.gres_types).issuperset(planned.gres_types):
        yield f"set GresTypes={','.join(dict.fromkeys([*controller.gres_types, *planned.gres_types]))}"


def describe_node_changes(old: Mapping[str, NodeLines], new: Mapping[str, NodeLines]) -> str:
    changes = {
        "added": new.keys() - old.keys(),
        "changed": {name for name in new if name in old and old[name] != new[name]},
        "removed": old.keys() - new.keys(),
    }
    listed = (f"{what} {abridge(names)}" for what, names in changes.items() if names)
    return "; ".join([counted(len(new), "node"), *listed])
