"""The roles that put files and services on a node."""

from __future__ import annotations

import base64
from collections.abc import Mapping

from ....module_utils._node.features.files import NODE_FILE, SITE_FILE, TOPOLOGY_FILE
from ....module_utils._node.labels.syntax import Labels
from ....module_utils._node.model.facts.node import NodeFacts
from ..inputs.decode import read_facts
from ..labels.node_labels import label_files, uncertain_labels
from ..labels.program import build_program, program_sha256
from ..model.machines import fingerprint_of
from ..state.duplicates import load_astray
from ..state.facts import load_facts
from .ahead import ModuleCall, send
from .one_node import (
    ANSWERED,
    DISCOVERY,
    AstrayError,
    facts_arguments,
    hardware_arguments,
    on_a_node,
    own_topology_labels,
)
from .task import Result, Task

NO_LABELS: Result = {name: {} for name in (NODE_FILE, SITE_FILE, TOPOLOGY_FILE)}


@on_a_node
def publish_features(task: Task) -> Result:
    variables = task.variables
    if variables.features_state == "absent":
        return send(task, features_request(task, {}))
    facts = _fresh_facts(task) or read_facts(task.run_module("node_facts", facts_arguments(task))["ansible_facts"])
    if _is_still_astray(task, facts):  # its place would be written to the other host's machine
        raise AstrayError
    request = features_request(task, label_files(variables, facts))
    return send(task, request, in_doubt=uncertain_labels(variables, facts))


def features_request(task: Task, files: Mapping[str, Labels]) -> ModuleCall:
    """``files`` have the labels of the host's facts."""
    if task.variables.features_state == "absent":
        files = NO_LABELS
    # A control node that knows nothing of a host's place must not take its labels away.
    elif (topology := own_topology_labels(task)) is not None:
        files = {**files, TOPOLOGY_FILE: topology}
    return ModuleCall("feature_files", {"path": task.variables.features_dir, "files": files})


def _fresh_facts(task: Task) -> NodeFacts | None:
    is_fresh = task.is_in_site and task.notes.get(DISCOVERY, task.host) == ANSWERED
    return load_facts(task.state, task.host) if is_fresh else None


def _is_still_astray(task: Task, facts: NodeFacts) -> bool:
    recorded = load_facts(task.state, task.host) if load_astray(task.state, task.host) else None
    return bool(recorded and not fingerprint_of(facts).is_same_machine(fingerprint_of(recorded)))


@on_a_node
def install_labeler(task: Task) -> Result:
    variables = task.variables
    if variables.labeler_state == "absent" or (facts := _fresh_facts(task)) is None:
        return install_program(task, labeler_request(task, {}))
    request = labeler_request(task, label_files(variables, facts))
    return install_program(task, request, in_doubt=uncertain_labels(variables, facts)[NODE_FILE])


def labeler_request(task: Task, files: Mapping[str, Labels]) -> ModuleCall:
    """``files`` have the labels of the host's facts, if those are known."""
    variables = task.variables
    if variables.labeler_state == "absent":
        return ModuleCall("labeler_service", {"state": "absent"})
    arguments = {
        **hardware_arguments(variables),
        "path": variables.features_dir,
        "interval": variables.labeler_interval,
        "tool_interval": variables.labeler_tool_interval,
        "sets": list(variables.label_sets),
        "rbln_family": variables.label_rbln_family,
        "gpu_selectors": variables.label_gpu_selectors,
        "mig_strategy": variables.label_mig_strategy,
        "program_sha256": program_sha256(),
        "labels": files.get(NODE_FILE),
    }
    return ModuleCall("labeler_service", arguments)


def install_program(task: Task, request: ModuleCall, **unasked: object) -> Result:
    """The program travels only to a host that lacks it, so an unchanged host costs one module run."""
    result = send(task, request, **unasked)
    if result.get("needs_program"):
        return send(task, request, **unasked, program=base64.b64encode(build_program()).decode())
    return result
