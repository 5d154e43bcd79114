"""Plans the next turn of the active tests."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.active_tests import plan_tests


class ActionModule(FleetAction):
    step = plan_tests
