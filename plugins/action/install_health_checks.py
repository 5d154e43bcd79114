"""Installs or removes the health checks, and keeps NPD's Helm values and the Node's conditions in step."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from ansible import constants
from ansible.errors import AnsibleError

from ..module_utils._manage.health.settings import is_url
from ..module_utils._node.base.errors import RackwiseError
from ..module_utils._node.base.values import as_bool
from ..module_utils._node.checks.registry import CHECKS
from ..plugin_utils._ansible.action import Result
from ..plugin_utils._ansible.fleet_action import about
from ..plugin_utils._ansible.install_action import InstallAction
from ..plugin_utils._fleet.health.helm import Profile, Profiles, read_profile
from ..plugin_utils._fleet.health.role import HealthRole, as_json, read_health_role
from ..plugin_utils._fleet.health.settings import node_config
from ..plugin_utils._fleet.kubernetes.api import ApiError, connect
from ..plugin_utils._fleet.kubernetes.conditions import remove_conditions
from ..plugin_utils._fleet.kubernetes.settings import read_kubernetes_settings
from ..plugin_utils._fleet.labels.node_settings import read_node_settings
from ..plugin_utils._fleet.model.members import read_member


class ActionModule(InstallAction):
    def act(self) -> Result:
        role, host = read_health_role(self.variables), str(self.task_vars["inventory_hostname"])
        member = read_member(host, self.variables)
        if role.state == "present":
            profile, result = read_profile(self.variables, host), self._install(role, host)
        else:
            arguments = {"state": "absent", "slurm_name": member.slurm_name}
            profile, result = None, self.run_module("health_service", arguments)

        profiles = Profiles(self.state, self.task_vars["hostvars"])
        with profiles.locked():
            if self._is_first_in_run():
                profiles.declare(self._declared_profiles())
            earlier, in_use = profiles.installed_on(host), profiles.in_use(host, profile)
        # Where the role leaves NPD alone, the chart may be publishing the checks of other hosts too.
        published = [] if profile is None else in_use if role.npd.mode == "files" else [profile]
        suspects = CHECKS if role.clean_conditions else earlier.checks if earlier else ()
        retired = set(suspects).difference(*(each.checks for each in published))
        if retired and role.reaches_kubernetes:
            self._remove_conditions(member.kubernetes_name, retired)
        with profiles.locked():  # last, so that a clean-up that failed is tried again
            profiles.record(host, profile)
        return result

    def _install(self, role: HealthRole, host: str) -> Result:
        labels = self.topology_labels()
        url = role.npd.archive if is_url(role.npd.archive or "") else None  # it travels apart, to stay out of logs
        arguments = {
            "config": {**node_config(self.variables, host, labels or {}), **role.config_sections()},
            "keep_labels": labels is None,
            "root": read_node_settings(self.variables).root,
            "npd": as_json(replace(role.npd, archive=None) if url else role.npd),
            "npd_url": url,
        }
        result = self.install("health_service", arguments)
        if result.get("needs_archive"):
            return self.install("health_service", {**arguments, "upload": self._upload(role.npd.archive or "")})
        return result

    def _upload(self, archive: str) -> str:
        try:
            source = self._find_needle("files", os.path.expanduser(archive))
        except AnsibleError:
            raise RackwiseError(f"rackwise_health_npd_archive: the controller has no file {archive}") from None
        folder = self._connection._shell.tmpdir or self._make_tmp_path()
        path: str = self._connection._shell.join_path(folder, "npd.tar.gz")
        self._transfer_file(source, path)
        self._fixup_perms2((folder, path), execute=False)
        return path

    def _is_first_in_run(self) -> bool:
        """Reading the whole inventory is left to one host. Each run has a temporary folder of its own."""
        try:
            Path(constants.DEFAULT_LOCAL_TMP, "rackwise-profiles").touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def _declared_profiles(self) -> Iterator[Profile]:
        for host in self.hosts_matching("all"):
            variables = self.host_variables(host).variables
            try:
                with about(host):
                    is_enabled = variables.get("health_checks_enabled", as_bool, False)
                    if is_enabled and read_health_role(variables).state == "present":
                        yield read_profile(variables, host)
            except RackwiseError as error:
                self.warn(f"{error}; the Helm values go by what that host has installed")

    def _remove_conditions(self, node: str, checks: Collection[str]) -> None:
        cluster = read_kubernetes_settings(self.variables).cluster
        api = connect(cluster.kubeconfig, cluster.context, cluster.timeout)
        try:
            change = remove_conditions(api, node, checks, self.state.check_mode)
        except ApiError as error:
            raise RackwiseError(f"cannot remove retired conditions from the Node {node}: {error}") from None
        self.state.changes.extend(filter(None, [change]))
