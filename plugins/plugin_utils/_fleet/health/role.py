"""The health_checks role's own variables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

from ....module_utils._manage.health.settings import NpdSettings, as_absolute_path, is_url
from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_bool, as_state, refuse
from ....module_utils._node.health.config import read_choices
from ....module_utils._node.health.outputs.settings import OutputFiles, SlurmSettings
from ..inputs.variables import PREFIX, Variables
from ..kubernetes.settings import is_configured

Settings = TypeVar("Settings")

_NPD = f"{PREFIX}health_npd_"


@dataclass(frozen=True)
class HealthRole:
    enabled: bool
    state: str
    outputs: OutputFiles
    slurm: SlurmSettings
    npd: NpdSettings
    helm_python: str
    reaches_kubernetes: bool
    clean_conditions: bool

    def config_sections(self) -> dict[str, object]:
        return {"outputs": as_json(self.outputs), "slurm": as_json(self.slurm)}


def read_health_role(variables: Variables) -> HealthRole:
    role = HealthRole(
        enabled=variables.get("health_checks_enabled", as_bool, False),
        state=variables.get("health_checks_state", as_state, "present"),
        outputs=OutputFiles(
            textfile=variables.get("health_textfile", _as_textfile, None),
            events=variables.get("health_events", as_absolute_path, None),
        ),
        slurm=_read_prefixed(SlurmSettings(), variables, "health_slurm_"),
        npd=_read_prefixed(NpdSettings(), variables, "health_npd_"),
        helm_python=variables.get("health_helm_python", as_absolute_path, "/usr/bin/python3"),
        reaches_kubernetes=is_configured(variables),
        clean_conditions=variables.get("health_clean_conditions", as_bool, False),
    )
    if role.clean_conditions and not role.reaches_kubernetes:
        raise RackwiseError(
            f"{PREFIX}health_clean_conditions needs {PREFIX}kubernetes_kubeconfig or {PREFIX}kubernetes_enabled"
        )
    if role.state == "present" and role.npd.mode == "install":
        _check_own_npd(role.npd, variables)
    return role


def as_json(settings: Any) -> Mapping[str, object]:
    given = {name: value for name, value in vars(settings).items() if value is not None}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}


def _read_prefixed(defaults: Settings, variables: Variables, prefix: str) -> Settings:
    """Each field is a variable."""
    record: Any = defaults
    values = {
        field.name: variables.get(prefix + field.name, field.metadata["read"], getattr(record, field.name))
        for field in fields(record)
    }
    settings: Settings = replace(record, **values)
    return settings


def _check_own_npd(npd: NpdSettings, variables: Variables) -> None:
    if not (npd.archive and npd.checksum):
        raise RackwiseError(f"installing NPD needs {_NPD}archive and {_NPD}checksum")
    if "://" in npd.archive and not is_url(npd.archive):
        raise RackwiseError(f"{_NPD}archive: expected an http or https address, or a file on the controller")
    if bool(npd.api_server) != bool(npd.kubeconfig):
        raise RackwiseError(f"{_NPD}api_server and {_NPD}kubeconfig go together")
    if not (npd.api_server or npd.prometheus_port):
        raise RackwiseError(f"NPD does not start without an exporter: set {_NPD}api_server or {_NPD}prometheus_port")
    choices = variables.get("health_checks", read_choices, None) or read_choices({}, "")
    if not (npd.arguments or any(choice.mode == "enforcing" for choice in choices.values())):
        raise RackwiseError(f"NPD does not start without a monitor, and {PREFIX}health_checks enforces no check")


def _as_textfile(value: object, where: str) -> str:
    path = as_absolute_path(value, where)
    if not path.endswith(".prom"):
        raise refuse(value, where, "a file whose name ends in .prom, since node-exporter reads no other")
    return path
