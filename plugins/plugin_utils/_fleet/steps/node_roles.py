"""The roles that put files and services on a node."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Mapping

from ....module_utils._node.features.files import NODE_FILE, SITE_FILE, TOPOLOGY_FILE
from ....module_utils._node.model.facts.node import NodeFacts
from ..inputs.decode import read_facts
from ..labels.node_labels import label_files, uncertain_labels
from ..labels.program import build_program
from ..model.machines import fingerprint_of
from ..state.duplicates import load_astray
from ..state.facts import load_facts
from .one_node import (
    ANSWERED,
    ASTRAY,
    DISCOVERY,
    UNREACHABLE,
    AstrayError,
    facts_arguments,
    on_a_node,
    own_topology_labels,
    probe_arguments,
)
from .task import Result, Task

NO_LABELS: Result = {name: {} for name in (NODE_FILE, SITE_FILE, TOPOLOGY_FILE)}


def enabled_roles(task: Task) -> list[str]:
    """Those that ``site`` applies here. The labeler is first, so that ``features`` finds out whose file it is."""
    if task.scopes.is_network_device(task.host):
        return []
    is_down = task.notes.get(DISCOVERY, task.host) in (UNREACHABLE, ASTRAY)
    # Slurm's controller must not be passed over quietly.
    roles = ("slurm",) if is_down else ("labeler", "features", "health_checks", "slurm")
    return [role for role in roles if getattr(task.variables, f"{role}_enabled")]


@on_a_node
def publish_features(task: Task) -> Result:
    variables = task.variables
    if variables.features_state == "absent":
        return task.run_module("feature_files", {"path": variables.features_dir, "files": NO_LABELS})
    topology = own_topology_labels(task)
    is_fresh = task.is_in_site and task.notes.get(DISCOVERY, task.host) == ANSWERED
    facts = load_facts(task.state, task.host) if is_fresh else None
    facts = facts or read_facts(task.run_module("node_facts", facts_arguments(task))["ansible_facts"])
    if _is_still_astray(task, facts):  # its place would be written to the other host's machine
        raise AstrayError
    files = label_files(variables, facts)
    if topology is not None:  # a control node that knows nothing of a host's place must not take its labels away
        files[TOPOLOGY_FILE] = topology
    arguments = {"path": variables.features_dir, "files": files, "in_doubt": uncertain_labels(variables, facts)}
    return task.run_module("feature_files", arguments)


def _is_still_astray(task: Task, facts: NodeFacts) -> bool:
    recorded = load_facts(task.state, task.host) if load_astray(task.state, task.host) else None
    return bool(recorded and not fingerprint_of(facts).is_same_machine(fingerprint_of(recorded)))


@on_a_node
def install_labeler(task: Task) -> Result:
    variables = task.variables
    if variables.labeler_state == "absent":
        return task.run_module("labeler_service", {"state": "absent"})
    arguments = {
        **probe_arguments(variables),
        "path": variables.features_dir,
        "interval": variables.labeler_interval,
        "tool_interval": variables.labeler_tool_interval,
        "sets": list(variables.label_sets),
        "rbln_family": variables.label_rbln_family,
        "gpu_selectors": variables.label_gpu_selectors,
        "mig_strategy": variables.label_mig_strategy,
    }
    return install_program(task, "labeler_service", arguments)


def install_program(task: Task, module: str, arguments: Mapping[str, object]) -> Result:
    """The program travels only to a host that lacks it, so an unchanged host costs one module run."""
    program = build_program()
    arguments = {**arguments, "program_sha256": hashlib.sha256(program).hexdigest()}
    result = task.run_module(module, arguments)
    if result.get("needs_program"):
        return task.run_module(module, {**arguments, "program": base64.b64encode(program).decode()})
    return result
