"""Writes the acceptance sheet to the state folder."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.acceptance import write_acceptance


class ActionModule(FleetAction):
    step = write_acceptance
