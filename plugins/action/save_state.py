"""Sends what the run has changed in the state folder back to the state host."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._fleet.steps.transfer import save_state


class ActionModule(StepAction):
    step = save_state
