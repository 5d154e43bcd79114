"""Counts the hosts that the discover playbook has described."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.discovery import count_answers


class ActionModule(FleetAction):
    step = count_answers
