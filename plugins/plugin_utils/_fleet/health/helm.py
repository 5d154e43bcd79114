"""Values for the Helm chart of Node Problem Detector, from what each host needs of it."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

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
from ....module_utils._node.features.files import HEADER
from ....module_utils._node.health.config import read_config
from ..inputs.variables import Variables
from ..labels.node_settings import read_node_settings
from ..state.folder import DamagedFileError, State, escape
from .role import read_health_role
from .settings import node_config

VALUES_FILE = "npd/helm-values.yaml"

_DECLARED = "npd/declared.json"
_INSTALLED = "npd/installed"
_HOST_ROOT = "/host"
_CHROOT = "/usr/sbin/chroot"  # it fails with 125 to 127, where nsenter's 1 would read as a fault


class Profile(NamedTuple):
    """What a host needs of NPD."""

    checks: tuple[str, ...]
    interval: int
    timeout: int
    python: str
    root: str

    @property
    def name(self) -> str:
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()[:16]


def read_profile(variables: Variables, host: str) -> Profile:
    monitors = monitors_of(read_config(node_config(variables, host, {}), "config"))
    python, root = read_health_role(variables).helm_python, read_node_settings(variables).root
    return Profile(tuple(monitors.conditions), monitors.interval, monitors.timeout, python, root)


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
    files = monitor_files(monitors, [_CHROOT, _HOST_ROOT, *plugin_command(python, PROGRAM, arguments)])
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


class Profiles:
    """The profiles that the inventory declares, and those that hosts have installed, which a play may have set.

    A host is filed in its profile's folder, so that listing the profiles does not read every host.
    """

    def __init__(self, state: State, inventory: Container[str]) -> None:
        self._state, self._inventory = state, inventory
        self._declared: set[Profile] | None = None

    def installed_on(self, host: str) -> Profile | None:
        records = (self._read(f"{folder}/{escape(host)}") for folder in self._folders())
        return next((profile for record in records for profile in _profiles(record)), None)

    def declare(self, profiles: Iterable[Profile]) -> None:
        self._declared = set(profiles)
        self._state.write(_DECLARED, {"profiles": sorted(self._declared)}, counts=False)

    def in_use(self, host: str, profile: Profile | None) -> list[Profile]:
        """With ``profile`` in the place of what ``host`` had."""
        found = _profiles(self._read(_DECLARED)) if self._declared is None else set(self._declared)
        for folder in self._folders():
            with os.scandir(self._state.path(folder)) as entries:
                records = (self._read(f"{folder}/{entry.name}") for entry in entries if not entry.name.startswith("."))
                others = (each for each in records if each.get("host") != host and each.get("host") in self._inventory)
                found |= _profiles(next(others, {}))
        return sorted(found | {profile} if profile else found)

    def record(self, host: str, profile: Profile | None) -> None:
        """Files the host, and brings the values up to date."""
        own = f"{_INSTALLED}/{profile.name}" if profile else None
        if own:
            self._state.write(f"{own}/{escape(host)}", {"host": host, "profiles": [profile]}, counts=False)
        for folder in set(self._folders()) - {own}:
            self._state.write_text(f"{folder}/{escape(host)}", None, counts=False)
            if not self._state.check_mode:
                with contextlib.suppress(OSError):  # other hosts are in it
                    os.rmdir(self._state.path(folder))
        profiles = self.in_use(host, profile)
        self._state.write_text(VALUES_FILE, chart_values(profiles) if profiles else None)

    def locked(self) -> contextlib.AbstractContextManager[None]:
        """Hosts are installed side by side, each by a process of its own."""
        return self._state.locked()

    def _folders(self) -> list[str]:
        path = self._state.path(_INSTALLED)
        names = sorted(os.listdir(path)) if os.path.isdir(path) else []
        return [f"{_INSTALLED}/{name}" for name in names if os.path.isdir(os.path.join(path, name))]

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return self._state.read(name) or {}
        except DamagedFileError as error:
            self._state.warnings.append(f"{error}; the Helm values leave it out")
            return {}


def _profiles(record: dict[str, Any]) -> set[Profile]:
    try:
        return {Profile(tuple(checks), *rest) for checks, *rest in record.get("profiles", ())}
    except (TypeError, ValueError):
        return set()


def _agreed(values: set[str], default: str) -> str:
    return next(iter(values)) if len(values) == 1 else default


class _BlockDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
