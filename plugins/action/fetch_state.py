"""Brings the state folder from the state host, and refuses fleet-wide work in a slice."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._fleet.steps.transfer import fetch_state


class ActionModule(StepAction):
    step = fetch_state
    options = {  # noqa: RUF012
        "fleet_wide": {"type": "bool", "default": False},
        "records": {"type": "str", "choices": ["play", "all"]},
    }
