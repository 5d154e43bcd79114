"""Prints the fleet's summary as plain text, which the debug module can't."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.summing_up import show_summary


class ActionModule(FleetAction):
    step = show_summary
