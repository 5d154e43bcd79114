"""Refuses a bad variable on any host before any host is touched."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.checking import check_variables


class ActionModule(FleetAction):
    step = check_variables
