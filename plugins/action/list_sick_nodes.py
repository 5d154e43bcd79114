"""Prints the play's sick nodes, and can fail the run for them."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.health import list_sick_nodes


class ActionModule(FleetAction):
    step = list_sick_nodes
