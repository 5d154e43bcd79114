"""Works out the whole fleet's placements and layouts, once, from the inventory and the stored records."""

from __future__ import annotations

from ..plugin_utils._ansible.action import FleetAction
from ..plugin_utils._fleet.steps.topology import plan_topology


class ActionModule(FleetAction):
    step = plan_topology
