"""Installs or removes the labeler service."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._ansible.warming import warm_up
from ..plugin_utils._fleet.steps.node_roles import install_labeler

warm_up()


class ActionModule(StepAction):
    step = install_labeler
