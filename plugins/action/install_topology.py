"""Plans, checks, installs and confirms a Slurm controller's files."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._fleet.steps.slurm import install_topology


class ActionModule(StepAction):
    step = install_topology
