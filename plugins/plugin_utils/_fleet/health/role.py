"""The health_checks role's own variables."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import fields

from ....module_utils._manage.health.settings import NpdSettings, is_url
from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.health.outputs.settings import OutputFiles, SlurmSettings
from ....module_utils._node.model.facts.node import plain
from ..inputs.declaring import PREFIX
from ..inputs.variables import Variables
from ..kubernetes.environment import names_a_server
from ..kubernetes.settings import is_configured
from .settings import check_names_of_checks, choices

_NPD = f"{PREFIX}health_npd_"


def npd_settings(variables: Variables) -> NpdSettings:
    return NpdSettings(**{each.name: getattr(variables, f"health_npd_{each.name}") for each in fields(NpdSettings)})


def output_sections(variables: Variables) -> dict[str, object]:
    """The parts of a node's config that say where its verdicts go."""
    slurm = {each.name: getattr(variables, f"health_slurm_{each.name}") for each in fields(SlurmSettings)}
    outputs = OutputFiles(textfile=variables.health_textfile, events=variables.health_events)
    section = dict(as_json(SlurmSettings(**slurm)))
    if not section["hold_after"]:  # a node that does not use it keeps its config
        del section["hold_after"]
    return {"outputs": as_json(outputs), "slurm": section}


def may_remove_conditions(variables: Variables) -> bool:
    """A credential in the environment says which cluster, but is by itself no consent to use it."""
    return is_configured(variables) or (variables.health_clean_conditions and names_a_server(os.environ))


def check_health_role(variables: Variables) -> None:
    check_names_of_checks(variables)
    if not may_remove_conditions(variables) and variables.health_clean_conditions:
        raise RackwiseError(
            f"{PREFIX}health_clean_conditions needs {PREFIX}kubernetes_kubeconfig, {PREFIX}kubernetes_enabled "
            "or AWX's Kubernetes credential"
        )
    if variables.health_checks_state == "present" and variables.health_npd_mode == "install":
        _check_own_npd(npd_settings(variables), variables)


def as_json(settings: object) -> Mapping[str, object]:
    return {name: value for name, value in plain(settings).items() if value is not None}


def _check_own_npd(npd: NpdSettings, variables: Variables) -> None:
    if not (npd.archive and npd.checksum):
        raise RackwiseError(f"installing NPD needs {_NPD}archive and {_NPD}checksum")
    if "://" in npd.archive and not is_url(npd.archive):
        raise RackwiseError(f"{_NPD}archive: expected an http or https address, or a file on the control node")
    if bool(npd.api_server) != bool(npd.kubeconfig):
        raise RackwiseError(f"{_NPD}api_server and {_NPD}kubeconfig go together")
    if not (npd.api_server or npd.prometheus_port):
        raise RackwiseError(f"NPD does not start without an exporter: set {_NPD}api_server or {_NPD}prometheus_port")
    if not (npd.arguments or any(choice.mode == "enforcing" for choice in choices(variables).values())):
        raise RackwiseError(f"NPD does not start without a monitor, and {PREFIX}health_checks enforces no check")
