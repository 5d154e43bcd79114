"""Values for the Helm chart of Node Problem Detector, from what each host needs of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import yaml

from ....module_utils._manage.health.npd_monitors import (
    Monitors,
    check_arguments,
    monitor_files,
    monitors_of,
    plugin_command,
)
from ....module_utils._manage.install.installer import PROGRAM
from ....module_utils._node.checks.registry import CHECKS
from ....module_utils._node.checks.site.judge import healthy_message
from ....module_utils._node.features.files import HEADER
from ....module_utils._node.health.config import read_config
from ..inputs.variables import Variables
from ..state.folder import State
from ..state.npd_profiles import Profile, Profiles
from ..state.site_conditions import remember_site_conditions
from .settings import node_config

VALUES_FILE = "npd/helm-values.yaml"

_HOST_ROOT = "/host"
_CHROOT = "/usr/sbin/chroot"  # it fails with 125 to 127, where nsenter's 1 would read as a fault


def read_profile(variables: Variables, host: str) -> Profile:
    monitors = monitors_of(read_config(node_config(variables, host, {}), "config"))
    python, root = variables.health_helm_python, variables.root
    return Profile(tuple(monitors.conditions), monitors.interval, monitors.timeout, python, root)


def record_profile(state: State, profiles: Profiles, host: str, profile: Profile | None) -> None:
    """Files the host, and brings the values up to date."""
    profiles.record(host, profile)
    in_use = profiles.in_use(host, profile)
    remember_site_conditions(state, (check for each in in_use for check in each.checks))
    state.write_text(VALUES_FILE, chart_values(in_use) if in_use else None)


def chart_values(profiles: Sequence[Profile]) -> str:
    """One DaemonSet serves every host. Where a check is not enforced, its rule reports no fault."""
    enforced = {check for profile in profiles for check in profile.checks}
    monitors = Monitors(
        {name: check.healthy for name, check in CHECKS.items() if name in enforced},
        min(profile.interval for profile in profiles),
        max(profile.timeout for profile in profiles),
    )
    # The host's timer makes the passes, since tools see less from a pod. A rule steps in only if it has stopped.
    max_age = 2 * max(profile.interval for profile in profiles) + monitors.timeout
    python = _agreed({profile.python for profile in profiles}, "/usr/bin/python3")
    arguments = [*check_arguments(_agreed({profile.root for profile in profiles}, "/")), "--max-age", str(max_age)]
    command = [_CHROOT, _HOST_ROOT, *plugin_command(python, PROGRAM, arguments)]
    site = monitors._replace(conditions={name: healthy_message(name) for name in sorted(enforced - CHECKS.keys())})
    files = monitor_files(monitors, command) | monitor_files(site, [*command, "--if-declared"])
    values = {
        "settings": {
            "custom_monitor_definitions": files,
            "custom_plugin_monitors": [f"/custom-config/{name}" for name in files],
        },
        "securityContext": {"privileged": True},
        "hostPID": True,  # to see a tool that is stuck from an earlier pass
        "extraVolumes": [{"name": "host-root", "hostPath": {"path": "/", "type": "Directory"}}],
        "extraVolumeMounts": [{"name": "host-root", "mountPath": _HOST_ROOT, "mountPropagation": "HostToContainer"}],
    }
    return HEADER + yaml.dump(values, Dumper=_BlockDumper, sort_keys=False)


def _agreed(values: set[str], default: str) -> str:
    return next(iter(values)) if len(values) == 1 else default


class _BlockDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
