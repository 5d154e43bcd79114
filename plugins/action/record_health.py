"""Checks a node and keeps its verdicts on the control node, in one task."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._ansible.warming import warm_up
from ..plugin_utils._fleet.steps.health import record_health

warm_up()


class ActionModule(StepAction):
    step = record_health
