"""Makes a node's labels on the control node, and writes them to its features.d folder."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._ansible.warming import warm_up
from ..plugin_utils._fleet.steps.node_roles import publish_features

warm_up()


class ActionModule(StepAction):
    step = publish_features
