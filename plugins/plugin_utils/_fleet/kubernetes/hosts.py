"""The hosts of a run, and the labels that their records call for."""

from __future__ import annotations

from dataclasses import dataclass

from ....module_utils._node.labels.syntax import Labels
from ....module_utils._node.model.facts.node import NodeFacts
from ..labels.node_settings import NodeSettings


@dataclass(frozen=True)
class ClusterHost:
    name: str
    node: str
    is_absent: bool = False
    labels: Labels | None = None  # of its hardware and its site; None without a record
    in_doubt: tuple[str, ...] = ()  # how the keys start that a failed probe may have lost


def describe_host(name: str, node: str, settings: NodeSettings, facts: NodeFacts | None) -> ClusterHost:
    if facts is None:
        return ClusterHost(name, node)
    labels = {key: value for file in settings.label_files(facts).values() for key, value in file.items()}
    in_doubt = tuple(start for starts in settings.doubts(facts).values() for start in starts)
    return ClusterHost(name, node, labels=labels, in_doubt=in_doubt)
