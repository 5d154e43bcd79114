"""The config that a node gets from its variables."""

from __future__ import annotations

from ....module_utils._node.health.config import FORMAT
from ....module_utils._node.health.fault_labels import allowed_labels
from ....module_utils._node.labels.syntax import Labels
from ..inputs.variables import Variables


def criteria(variables: Variables) -> dict[str, object]:
    """What a node is judged by, under the names that the config and ``health_info`` share."""
    return {
        "expect": variables.expect,
        "checks": variables.health_checks,
        "silences": variables.health_silences,
        "boot_grace": variables.health_boot_grace,
    }


def node_config(variables: Variables, host: str, labels: Labels) -> dict[str, object]:
    """``labels`` are the host's topology labels. The node adds those in its features.d folder."""
    return {
        "format": FORMAT,
        **criteria(variables),
        "timeout": variables.tool_timeout,
        "interval": variables.health_interval,
        "node_name": variables.kubernetes_name or host,
        "labels": {**allowed_labels(variables.existing_labels, variables.health_labels), **labels},
        "allowed_labels": list(variables.health_labels),
        "features_dir": variables.features_dir,
    }


def question(variables: Variables, host: str, labels: Labels | None) -> dict[str, object]:
    """The arguments of ``health_info``. Without topology labels, the node keeps those that are installed."""
    config = node_config(variables, host, labels or {})
    unasked = ("format", "interval", "node_name", *(("labels",) if labels is None and not config["labels"] else ()))
    asked = {name: value for name, value in config.items() if name not in unasked}
    return {**asked, "root": variables.root, "max_age": variables.health_max_age, "host_name": host}
