"""Gathers a node's facts and keeps them on the control node, in one task."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._ansible.warming import warm_up
from ..plugin_utils._fleet.steps.discovery import record_facts

warm_up()


class ActionModule(StepAction):
    step = record_facts
