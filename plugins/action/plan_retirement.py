"""Checks the names of the hosts to retire, before anything is removed."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.retiring import plan_retirement


class ActionModule(FleetAction):
    step = plan_retirement
