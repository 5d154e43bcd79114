"""The label sets, and the one function that turns facts into labels."""

from __future__ import annotations

from typing import Iterable

from ..base.errors import RackwiseError
from ..base.values import as_name
from ..model.facts.node import NodeFacts
from . import amd, archspec, nfd, nvidia, rackwise, rbln
from .options import LabelOptions
from .syntax import Labels, valid_labels

SETS = {
    "rbln": rbln.propose,
    "nvidia": nvidia.propose,
    "amd": amd.propose,
    "nfd": nfd.propose,
    "archspec": archspec.propose,
    "rackwise": rackwise.propose,
}


def choose_sets(names: Iterable[object], where: str) -> tuple[str, ...]:
    chosen = [as_name(name, where) for name in names]
    for name in chosen:
        if name not in SETS:
            raise RackwiseError(f"{where}: unknown label set {name!r}; the sets are {', '.join(SETS)}")
    return tuple(name for name in SETS if name in chosen)


def node_labels(facts: NodeFacts, options: LabelOptions) -> Labels:
    labels: Labels = {}
    for name in options.sets:
        labels.update(valid_labels(SETS[name](facts, options)))
    return labels
