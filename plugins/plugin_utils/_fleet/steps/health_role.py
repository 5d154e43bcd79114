"""Installs or removes the health checks, and keeps NPD's Helm values and the Node's conditions in step."""

from __future__ import annotations

import base64
from collections.abc import Collection, Iterator
from dataclasses import replace

from ....module_utils._manage.health.settings import is_url
from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.checks.registry import CHECKS
from ..health.helm import read_profile, record_profile
from ..health.role import as_json, check_health_role, may_remove_conditions, npd_settings, output_sections
from ..health.scripts import read_scripts
from ..health.settings import node_config
from ..kubernetes.api import ApiError
from ..kubernetes.conditions import remove_conditions
from ..kubernetes.settings import open_cluster
from ..labels.program import program_sha256
from ..state.npd_profiles import Profile, Profiles
from ..state.site_conditions import load_site_conditions
from .ahead import ModuleCall, send
from .node_roles import install_program
from .one_node import on_a_node, own_topology_labels
from .task import Result, Task


@on_a_node
def install_health_checks(task: Task) -> Result:
    host, variables = task.host, task.variables
    check_health_role(variables)
    _warn_of_numbers(task)
    if variables.health_slurm_hold_after and not variables.health_slurm_drain:
        task.warn_once("hold", "rackwise_health_slurm_hold_after does nothing without rackwise_health_slurm_drain")
    profile, result = _wanted_profile(task), _apply(task)

    profiles = Profiles(task.state, set(task.engine.matching("all")))
    with task.state.locked():  # hosts are installed side by side
        if task.notes.is_first("profiles", task.state.folder):  # reading the whole inventory is left to one host
            profiles.declare(_declared_profiles(task))
        earlier, in_use = profiles.installed_on(host), profiles.in_use(host, profile)
    # Where the role leaves NPD alone, the chart may be publishing the checks of other hosts too.
    published = [] if profile is None else in_use if variables.health_npd_mode == "files" else [profile]
    suspects = set(earlier.checks if earlier else ())
    if variables.health_clean_conditions:
        suspects.update(CHECKS, variables.site_checks, load_site_conditions(task.state))
    retired = suspects.difference(*(each.checks for each in published))
    if retired and may_remove_conditions(variables):
        _remove_conditions(task, variables.kubernetes_name or host, retired)
    with task.state.locked():  # last, so that a clean-up that failed is tried again
        record_profile(task.state, profiles, host, profile)
    return result


def has_work_off_the_node(task: Task) -> bool:
    """Whether the role must run although the node is settled."""
    is_recorded = Profiles(task.state, ()).installed_on(task.host) == _wanted_profile(task)
    return task.variables.health_clean_conditions or not is_recorded


def health_service_request(task: Task) -> ModuleCall:
    variables = task.variables
    if variables.health_checks_state == "absent":
        return ModuleCall("health_service", {"state": "absent", "slurm_name": variables.slurm_name or task.host})
    labels, npd = own_topology_labels(task), npd_settings(variables)
    arguments = {
        "config": {**node_config(variables, task.host, labels or {}), **output_sections(variables)},
        "keep_labels": labels is None,
        "root": variables.root,
        "npd": as_json(replace(npd, archive=None) if is_url(npd.archive or "") else npd),
        "program_sha256": program_sha256(),
    }
    # Only a role knows its play's folders. So a request that is made ahead may fail here, and is then left to the role.
    find_file = task.engine.find_file if task.engine.in_role else lambda _name: None
    if scripts := read_scripts(variables.site_checks, find_file):
        arguments["scripts"] = {name: base64.b64encode(text.encode()).decode() for name, text in scripts.items()}
    return ModuleCall("health_service", arguments)


def _warn_of_numbers(task: Task) -> None:
    for name, check in task.variables.site_checks.items():
        for number in filter(task.engine.may_be_respelt, check.numbers):
            task.warn_once(
                f"number in {name}",
                f"rackwise_site_checks.{name}.command: quote the word that is passed as {number}, "
                "since YAML reads 0755 as 493 and 10:20 as 620",
            )


def _wanted_profile(task: Task) -> Profile | None:
    return read_profile(task.variables, task.host) if task.variables.health_checks_state == "present" else None


def _apply(task: Task) -> Result:
    request = health_service_request(task)
    if task.variables.health_checks_state == "absent":
        return send(task, request)
    if is_url(archive := task.variables.health_npd_archive or ""):  # it travels apart, to stay out of logs
        return install_program(task, request, npd_url=archive)
    result = install_program(task, request)
    if not result.get("needs_archive"):
        return result
    if not (source := task.engine.find_file(archive)):
        raise RackwiseError(f"rackwise_health_npd_archive: the control node has no file {archive}")
    return install_program(task, request, upload=task.engine.upload(source, "npd.tar.gz"))


def _declared_profiles(task: Task) -> Iterator[Profile]:
    for host in task.engine.matching("all"):
        variables = task.scopes.as_listed(host)
        try:
            if variables.health_checks_enabled and variables.health_checks_state == "present":
                yield read_profile(variables, host)
        except RackwiseError as error:
            task.warn(f"{host}: {error}; the Helm values go by what that host has installed")


def _remove_conditions(task: Task, node: str, checks: Collection[str]) -> None:
    try:
        change = remove_conditions(open_cluster(task.variables), node, checks, task.state.check_mode)
    except ApiError as error:
        raise RackwiseError(f"cannot remove retired conditions from the Node {node}: {error}") from None
    task.state.changes.extend(filter(None, [change]))
