"""Starts, asks after or ends a host's active tests."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._fleet.steps.active_tests import run_tests


class ActionModule(StepAction):
    step = run_tests
