"""Publishes the labels of a play's hosts, and the fleet's topology, through the Kubernetes API."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.kubernetes import publish_kubernetes


class ActionModule(FleetAction):
    step = publish_kubernetes
