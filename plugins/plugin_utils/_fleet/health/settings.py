"""The config that a node gets from its variables."""

from __future__ import annotations

from ....module_utils._node.checks.registry import CHECKS
from ....module_utils._node.checks.site.declaration import SiteCheck
from ....module_utils._node.health.config import FORMAT, Choice, read_choices
from ....module_utils._node.health.fault_labels import allowed_labels
from ....module_utils._node.health.silences import read_silences
from ....module_utils._node.labels.syntax import Labels
from ....module_utils._node.model.site_accelerators import plain_accelerators
from ..inputs.declaring import PREFIX
from ..inputs.variables import Variables


def criteria(variables: Variables) -> dict[str, object]:
    """What a node is judged by, under the names that the config and ``health_info`` share."""
    check_names_of_checks(variables)
    site = {
        "site_checks": {name: _plain(each.on_node) for name, each in variables.site_checks.items()},
        "site_accelerators": plain_accelerators(variables.site_accelerators),
    }
    return {
        "expect": variables.expect,
        "checks": variables.health_checks,
        "silences": variables.health_silences,
        "boot_grace": variables.health_boot_grace,
        # Left out where they are not used, so that such a node keeps its config and its known faults.
        **{key: value for key, value in site.items() if value},
    }


def check_names_of_checks(variables: Variables) -> None:
    """A mode or a silence may name a site's check only if the host has it."""
    if variables.health_checks.keys() - CHECKS.keys():
        choices(variables)
    read_silences(variables.health_silences, f"{PREFIX}health_silences", [*CHECKS, *variables.site_checks])


def choices(variables: Variables) -> dict[str, Choice]:
    site = {name: each.on_node for name, each in variables.site_checks.items()}
    return read_choices(variables.health_checks, f"{PREFIX}health_checks", site)


def _plain(check: SiteCheck) -> dict[str, object]:
    given = {key: value for key, value in check._asdict().items() if value is not None}
    return {**given, "command": list(check.command)}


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
    # What the variables no longer declare must not come back from the installed config.
    config = {"site_checks": {}, "site_accelerators": [], **node_config(variables, host, labels or {})}
    unasked = ("format", "interval", "node_name", *(("labels",) if labels is None and not config["labels"] else ()))
    asked = {name: value for name, value in config.items() if name not in unasked}
    return {**asked, "root": variables.root, "max_age": variables.health_max_age, "host_name": host}
