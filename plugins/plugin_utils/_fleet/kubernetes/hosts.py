"""The hosts of a run, and the labels that their records call for."""

from __future__ import annotations

from dataclasses import dataclass

from ....module_utils._node.labels.syntax import Labels
from ....module_utils._node.model.facts.node import NodeFacts
from ..inputs.variables import Variables
from ..labels.node_labels import label_files, uncertain_labels
from ..labels.topology_labels import Schemes, label_schemes


@dataclass(frozen=True)
class ClusterHost:
    name: str
    node: str
    is_absent: bool = False
    labels: Labels | None = None  # of its hardware and its site; None without a record
    in_doubt: tuple[str, ...] = ()  # how the keys start that a failed probe may have lost
    schemes: Schemes = ()


def describe_host(name: str, node: str, variables: Variables, facts: NodeFacts | None) -> ClusterHost:
    if facts is None:
        return ClusterHost(name, node)
    labels = {key: value for file in label_files(variables, facts).values() for key, value in file.items()}
    in_doubt = tuple(start for starts in uncertain_labels(variables, facts).values() for start in starts)
    return ClusterHost(name, node, labels=labels, in_doubt=in_doubt, schemes=label_schemes(variables))
