"""Clears retired hosts' Kubernetes Nodes, archives their records, and says what is left."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.retiring import retire_hosts


class ActionModule(FleetAction):
    step = retire_hosts
