"""The variables that say how one node is described and labelled."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

from ....module_utils._node.base.values import as_bool, as_choice, as_int, as_items, as_remote_path, as_state
from ....module_utils._node.features.files import DEFAULT_FOLDER, NODE_FILE, SITE_FILE
from ....module_utils._node.labels.options import MIG_STRATEGIES, LabelOptions
from ....module_utils._node.labels.registry import SETS, choose_sets, node_labels
from ....module_utils._node.labels.syntax import Labels
from ....module_utils._node.labels.uncertain import uncertain_prefixes
from ....module_utils._node.machine.host import DEFAULT_TIMEOUT, MAX_TIMEOUT
from ....module_utils._node.model.facts.node import NodeFacts
from ..inputs.libraries import target_table
from ..inputs.site_labels import SiteLabel, read_site_labels, site_labels
from ..inputs.variables import Variables


@dataclass(frozen=True)
class NodeSettings:
    root: str
    tool_timeout: int
    labels: LabelOptions
    site_labels: tuple[SiteLabel, ...]
    features_enabled: bool
    features_dir: str
    features_state: str

    def probe_arguments(self) -> dict[str, object]:
        return {"root": self.root, "timeout": self.tool_timeout}

    def label_files(self, facts: NodeFacts) -> dict[str, Labels]:
        return {NODE_FILE: node_labels(facts, self.labels), SITE_FILE: site_labels(self.site_labels, facts)}

    def doubts(self, facts: NodeFacts) -> dict[str, list[str]]:
        """For each file, how the keys start that a failed probe may have lost."""
        in_doubt = list(uncertain_prefixes(facts, self.labels))
        return {NODE_FILE: in_doubt, SITE_FILE: [label.key for label in self.site_labels if label.query and in_doubt]}


def as_sets(value: object, where: str) -> tuple[str, ...]:
    return choose_sets(as_items(value, where), where)


def as_mig_strategy(value: object, where: str) -> str:
    return as_choice(value, where, MIG_STRATEGIES)


def with_targets(options: LabelOptions) -> LabelOptions:
    return replace(options, targets=target_table()) if "archspec" in options.sets else options


def read_node_settings(variables: Variables) -> NodeSettings:
    labels = LabelOptions(
        sets=variables.get("label_sets", as_sets, tuple(SETS)),
        rbln_family=variables.get("label_rbln_family", as_bool, True),
        gpu_selectors=variables.get("label_gpu_selectors", as_bool, False),
        mig_strategy=variables.get("label_mig_strategy", as_mig_strategy, "none"),
    )
    return NodeSettings(
        root=variables.get("root", as_remote_path, "/"),
        tool_timeout=variables.get(
            "tool_timeout", functools.partial(as_int, least=1, most=MAX_TIMEOUT), DEFAULT_TIMEOUT
        ),
        labels=with_targets(labels),
        site_labels=variables.get("site_labels", read_site_labels, ()),
        features_enabled=variables.get("features_enabled", as_bool, False),
        features_dir=variables.get("features_dir", as_remote_path, DEFAULT_FOLDER),
        features_state=variables.get("features_state", as_state, "present"),
    )
