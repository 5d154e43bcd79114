"""All the facts of one node, and their public form."""

from __future__ import annotations

from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from .cpu import CpuFacts
from .gpu import GpuFacts
from .npu import NpuFacts
from .rdma import RdmaFacts
from .topology import TopologyFacts

FACT_PREFIX = "rackwise_"


@dataclass(frozen=True)
class NodeFacts:
    """A subject that was not gathered is None."""

    cpu: CpuFacts | None = None
    gpu: GpuFacts | None = None
    npu: NpuFacts | None = None
    rdma: RdmaFacts | None = None
    topology: TopologyFacts | None = None


SUBJECTS = tuple(subject.name for subject in fields(NodeFacts))


def plain(value: Any) -> Any:
    """A record as JSON data."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if is_dataclass(value):
        return {name: plain(item) for name, item in vars(value).items()}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value]


def plain_facts(facts: NodeFacts) -> dict[str, Any]:
    """The ``rackwise_*`` facts."""
    return {FACT_PREFIX + subject: data for subject, data in plain(facts).items() if data is not None}
