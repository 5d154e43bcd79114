"""The labels of archspec-feature-discovery."""

from __future__ import annotations

from ..model.facts.node import NodeFacts
from .options import LabelOptions
from .syntax import Proposals, under
from .targets import best_target


def propose(facts: NodeFacts, options: LabelOptions) -> Proposals:
    cpu = facts.cpu
    if cpu is None:
        return {}
    target = best_target(cpu, options.targets) if options.targets else None
    return under("archspec.io/cpu.", {"vendor": cpu.vendor, "family": cpu.family, "model": cpu.model, "target": target})
