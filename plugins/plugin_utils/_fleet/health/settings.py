"""The variables that say how a node is checked, and the config that a node gets from them."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ....module_utils._node.base.values import as_choice, as_names, as_number
from ....module_utils._node.checks.shapes import read_expect
from ....module_utils._node.health.config import (
    DEFAULT_BOOT_GRACE,
    DEFAULT_INTERVAL,
    FORMAT,
    as_boot_grace,
    as_interval,
    as_silences,
    read_choices,
)
from ....module_utils._node.health.fault_labels import DEFAULT_ALLOWED, allowed_labels
from ....module_utils._node.labels.syntax import Labels
from ..inputs.variables import Variables
from ..labels.node_settings import read_node_settings
from ..model.members import read_member

FAIL_ON = ("never", "enforced", "fault", "unknown")


def criteria(variables: Variables) -> dict[str, object]:
    """What a node is judged by, under the names that the config and ``health_info`` share."""
    return {
        "expect": variables.get("expect", _as_typed(read_expect), {}),
        "checks": variables.get("health_checks", _as_typed(read_choices), {}),
        "silences": variables.get("health_silences", _as_typed(as_silences), []),
        "boot_grace": variables.get("health_boot_grace", as_boot_grace, DEFAULT_BOOT_GRACE),
    }


def labels_for_faults(variables: Variables, host: str, topology: Labels) -> Labels:
    """What the controller knows of a node's labels. The node adds those in its features.d folder."""
    return {**allowed_labels(read_member(host, variables).labels, _allow_list(variables)), **topology}


def node_config(variables: Variables, host: str, labels: Labels) -> dict[str, object]:
    """``labels`` are the host's topology labels."""
    node = read_node_settings(variables)
    return {
        "format": FORMAT,
        **criteria(variables),
        "timeout": node.tool_timeout,
        "interval": variables.get("health_interval", as_interval, DEFAULT_INTERVAL),
        "node_name": read_member(host, variables).kubernetes_name,
        "labels": labels_for_faults(variables, host, labels),
        "allowed_labels": list(_allow_list(variables)),
        "features_dir": node.features_dir,
    }


def question(variables: Variables, host: str, labels: Labels | None) -> dict[str, object]:
    """The arguments of ``health_info``. Without topology labels, the node keeps those that are installed."""
    config = node_config(variables, host, labels or {})
    unasked = ("format", "interval", "node_name", *(("labels",) if labels is None and not config["labels"] else ()))
    return {
        **{name: value for name, value in config.items() if name not in unasked},
        "root": read_node_settings(variables).root,
        "max_age": variables.get("health_max_age", as_number, None),
    }


def previewed_expectation(variables: Variables) -> object:
    return variables.get("expect_preview", _as_typed(read_expect), None)


def read_fail_on(variables: Variables) -> str:
    return variables.get("health_fail_on", lambda value, where: as_choice(value, where, FAIL_ON), "never")


def check_health_variables(variables: Variables) -> None:
    criteria(variables)
    previewed_expectation(variables)
    read_fail_on(variables)
    _allow_list(variables)
    variables.get("health_max_age", as_number, None)
    variables.get("health_interval", as_interval, None)


def _allow_list(variables: Variables) -> tuple[str, ...]:
    return variables.get("health_labels", as_names, DEFAULT_ALLOWED)


def _as_typed(check: Callable[[object, str], object]) -> Callable[[object, str], Any]:
    """Checks a value and keeps its form, as JSON data: the node reads it again. YAML's dates become text."""

    def read(value: object, where: str) -> Any:
        check(value, where)
        return json.loads(json.dumps(value, default=str))

    return read
