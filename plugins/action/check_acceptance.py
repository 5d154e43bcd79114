"""Refuses a bad variable, plan or test before any host is touched."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.acceptance import check_acceptance


class ActionModule(FleetAction):
    step = check_acceptance
