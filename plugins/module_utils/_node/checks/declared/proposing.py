"""What a node has, in the form of ``rackwise_expect``, for a person to review and adopt."""

from __future__ import annotations

import math
import re
from collections import Counter
from typing import Iterator, Sequence

from ...base.errors import RackwiseError
from ...base.ordering import grouped, natural_key
from ...model.facts.node import NodeFacts
from ...model.facts.rdma import RdmaFacts
from ..expect import ExpectedRdma
from ..rdma.selection import fabric_ports
from ..shapes import read_expect
from .amounts import MEMORY_MARGIN
from .as_built import Figure, accelerators
from .keys import BUILD_KEYS

# What an order's size is a multiple of, from the roundest. A GPU's is any whole number of GiB.
_MEMORY_STEPS = {"machine.memory_gib": [2.0**power for power in range(14, -4, -1)], "gpu.memory_mib": [1024.0]}
_LEAST_SHARE = 1 - MEMORY_MARGIN + 0.01  # the rest is for another kernel, which may keep more
_TEMPLATE = re.compile(r"\{[{%#]")  # Ansible would run it, once it is in an inventory


def propose_expect(facts: NodeFacts) -> dict[str, dict[str, object]]:
    """What can't be read is left out, and so is any text that could not be declared as it stands."""
    block: dict[str, dict[str, object]] = {subject: {} for subject in ("machine", "cpu", "gpu", "npu", "rdma")}
    for key, value in _proposals(facts):
        subject, __, name = key.partition(".")
        if value and _can_be_declared(subject, name, value):
            block[subject][name] = int(value) if isinstance(value, float) and value.is_integer() else value
    return {subject: keys for subject, keys in block.items() if keys}


def _proposals(facts: NodeFacts) -> Iterator[tuple[str, object]]:
    rails = _likely_rails(facts.rdma or RdmaFacts())
    yield "gpu.count", len(accelerators(facts.gpu) or ())
    yield "npu.count", facts.npu and sum(npu.parent is None for npu in facts.npu.devices)
    yield "rdma.ports", rails.ports
    yield "rdma.rate_gbps", rails.rate_gbps
    yield "rdma.devices", list(rails.devices or ())
    for key, each in BUILD_KEYS.items():
        yield key, _one_value(key, [built.value for built in each.measure(facts, rails) if built.value])


def _likely_rails(rdma: RdmaFacts) -> ExpectedRdma:
    """The largest set of like ports that are up. They are named only where a count would take in others."""
    active = [each for each in fabric_ports(rdma, ExpectedRdma()) if each.port.active]
    kinds = grouped(active, lambda each: (each.port.link_layer, each.model, each.port.total_gbps)).values()
    if not kinds:
        return ExpectedRdma()
    rails = max(kinds, key=lambda ports: (len(ports), ports[0].is_infiniband, ports[0].port.total_gbps or 0))
    counted = ExpectedRdma(ports=len(rails), rate_gbps=rails[0].port.total_gbps)
    if set(fabric_ports(rdma, counted)) == set(rails):
        return counted
    names = (each.device.name + (f"/{each.port.number}" if len(each.device.ports) > 1 else "") for each in rails)
    return ExpectedRdma(rate_gbps=counted.rate_gbps, devices=tuple(names))


def _one_value(key: str, values: Sequence[Figure]) -> object:
    """Where devices differ, texts are all listed. Of numbers the commonest is taken, so as to adopt no narrow link."""
    if texts := sorted({value for value in values if isinstance(value, str)}, key=natural_key):
        return texts if len(texts) > 1 else texts[0]
    numbers = Counter(value for value in values if isinstance(value, (int, float)))
    found = max(numbers, key=lambda number: (numbers[number], number), default=0)
    sizes = (math.ceil(found / step) * step for step in _MEMORY_STEPS.get(key, ()))
    return next((size for size in sizes if size * _LEAST_SHARE <= found), found)


def _can_be_declared(subject: str, name: str, value: object) -> bool:
    try:
        read_expect({subject: {name: value}}, "rackwise_expect")
    except RackwiseError:
        return False
    return not _TEMPLATE.search(str(value))
