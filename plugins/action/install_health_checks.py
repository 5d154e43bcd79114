"""Installs or removes the health checks, and keeps NPD's Helm values and the Node's conditions in step."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._ansible.warming import warm_up
from ..plugin_utils._fleet.steps.health_role import install_health_checks

warm_up()


class ActionModule(StepAction):
    step = install_health_checks
