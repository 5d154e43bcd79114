"""Removes from a node all that the health_checks, labeler and features roles put there."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._fleet.steps.retiring import clear_node


class ActionModule(StepAction):
    step = clear_node
