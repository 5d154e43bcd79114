"""Writes the fleet's report, once, from the inventory and the stored records."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.report import write_report


class ActionModule(FleetAction):
    step = write_report
