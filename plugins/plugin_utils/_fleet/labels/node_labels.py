"""A node's labels, as its variables choose them."""

from __future__ import annotations

from dataclasses import replace

from ....module_utils._node.features.files import NODE_FILE, SITE_FILE
from ....module_utils._node.labels.options import LabelOptions
from ....module_utils._node.labels.registry import node_labels
from ....module_utils._node.labels.syntax import Labels
from ....module_utils._node.labels.uncertain import uncertain_prefixes
from ....module_utils._node.model.facts.node import NodeFacts
from ..inputs.libraries import target_table
from ..inputs.site_labels import site_labels
from ..inputs.variables import Variables


def label_options(variables: Variables) -> LabelOptions:
    return LabelOptions(
        sets=variables.label_sets,
        rbln_family=variables.label_rbln_family,
        gpu_selectors=variables.label_gpu_selectors,
        mig_strategy=variables.label_mig_strategy,
    )


def with_targets(options: LabelOptions) -> LabelOptions:
    return replace(options, targets=target_table()) if "archspec" in options.sets else options


def label_files(variables: Variables, facts: NodeFacts) -> dict[str, Labels]:
    hardware = node_labels(facts, with_targets(label_options(variables)))
    return {NODE_FILE: hardware, SITE_FILE: site_labels(variables.site_labels, facts)}


def uncertain_labels(variables: Variables, facts: NodeFacts) -> dict[str, list[str]]:
    """For each file, how the keys start that a failed probe may have lost."""
    prefixes = list(uncertain_prefixes(facts, label_options(variables)))
    return {NODE_FILE: prefixes, SITE_FILE: [label.key for label in variables.site_labels if label.query and prefixes]}
