"""Asks Slurm and Kubernetes what each node is doing, once for the whole fleet."""

from __future__ import annotations

from ..plugin_utils._ansible.action import StepAction
from ..plugin_utils._fleet.steps.schedulers import read_slurm


class ActionModule(StepAction):
    step = read_slurm
