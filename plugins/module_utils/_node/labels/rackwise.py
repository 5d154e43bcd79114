"""Our own labels, for what no other set says, and in the same words for every vendor."""

from __future__ import annotations

import re
from collections import Counter

from ..base.ordering import most_common
from ..model.facts.cpu import CpuFacts
from ..model.facts.gpu import GpuFacts
from ..model.facts.node import NodeFacts
from ..model.facts.npu import NpuFacts
from ..model.facts.rdma import RdmaFacts
from .options import LabelOptions
from .syntax import Proposals, under

PREFIX = "rackwise.feature.node.kubernetes.io/"


def propose(facts: NodeFacts, _options: LabelOptions) -> Proposals:
    proposals: Proposals = {
        **(_cpu(facts.cpu) if facts.cpu else {}),
        **(_gpu(facts.gpu) if facts.gpu else {}),
        **(_npu(facts.npu) if facts.npu else {}),
        **(_rdma(facts.rdma) if facts.rdma else {}),
        "gpu-nic-affinity": facts.topology.gpu_nic_affinity if facts.topology else None,
    }
    return under(PREFIX, proposals)


def _cpu(cpu: CpuFacts) -> Proposals:
    return {
        "cpu.model-name": re.sub(r"(?i)\((R|TM)\)", " ", cpu.model_name or ""),
        "cpu.stepping": cpu.stepping,
        "cpu.mhz": cpu.nominal_mhz,
        "cpu.sockets": cpu.sockets,
    }


def _gpu(facts: GpuFacts) -> Proposals:
    gpus = [gpu for gpu in facts.devices if gpu.parent is None]
    known_kinds = (
        {gpu.vendor for gpu in gpus},
        {gpu.device_id for gpu in gpus if gpu.device_id},
        {gpu.product for gpu in gpus if gpu.product},
    )
    return {
        "gpu.vendor": most_common(gpu.vendor for gpu in [gpu for gpu in gpus if gpu.usable is not False] or gpus),
        "gpu.on-bus": facts.on_bus,
        "gpu.usable": facts.usable,
        "gpu.mixed": any(len(kinds) > 1 for kinds in known_kinds) if gpus else None,
    }


def _npu(facts: NpuFacts) -> Proposals:
    npus = [npu for npu in facts.devices if npu.parent is None]
    vendor = most_common(npu.vendor for npu in npus)
    return {
        "npu.vendor": vendor,
        "npu.product": most_common(npu.product for npu in npus if npu.vendor == vendor),
        "npu.count": facts.on_bus,
    }


def _rdma(facts: RdmaFacts) -> Proposals:
    """The link layer and rate are those that carry most bandwidth, which tells the rails from a storage NIC."""
    bandwidth: Counter[tuple[float, str]] = Counter()
    for device in facts.devices:
        for port in (port for port in device.ports if device.is_adapter and port.active):
            carried = port.total_gbps if device.representors else port.rate_gbps
            bandwidth[port.rate_gbps or 0, port.link_layer or ""] += round(carried or 0)
    # In a tie the rails are InfiniBand, or else the ports that there are more of.
    rate, link_layer = max(bandwidth, key=lambda kind: (bandwidth[kind], kind[1], -kind[0]), default=(0, ""))
    return {
        "rdma.active-ports": facts.active_ports,
        "rdma.link-layer": None if link_layer == "Unknown" else link_layer,
        "rdma.rate-gbps": rate or None,
    }
