"""Runs the probes, each at most once."""

from __future__ import annotations

from functools import cached_property
from typing import Iterable

from ..machine.host import Host
from ..model.facts.cpu import CpuFacts
from ..model.facts.gpu import GpuFacts
from ..model.facts.node import SUBJECTS, NodeFacts
from ..model.facts.npu import NpuFacts
from ..model.facts.rdma import RdmaFacts
from ..model.facts.topology import TopologyFacts
from ..model.named_hardware import SiteAccelerators
from .cpu.probe import probe_cpu
from .gpu.probe import probe_gpus
from .npu.probe import probe_npus
from .pci import PciBus, scan_bus
from .rdma import probe_rdma
from .topology import probe_topology


class Probes:
    def __init__(self, host: Host, site: SiteAccelerators = ()) -> None:
        self.host, self._site = host, site

    @cached_property
    def bus(self) -> PciBus:
        return scan_bus(self.host)

    @cached_property
    def cpu(self) -> CpuFacts:
        return probe_cpu(self.host)

    @cached_property
    def gpu(self) -> GpuFacts:
        return probe_gpus(self.host, self.bus)

    @cached_property
    def npu(self) -> NpuFacts:
        return probe_npus(self.host, self.bus, self._site)

    @cached_property
    def rdma(self) -> RdmaFacts:
        return probe_rdma(self.host, self.bus)

    @cached_property
    def topology(self) -> TopologyFacts:
        return probe_topology(self.host, self.bus, self.gpu, self.npu, self.rdma)


def gather(host: Host, subjects: Iterable[str] = SUBJECTS, site: SiteAccelerators = ()) -> NodeFacts:
    probes = Probes(host, site)
    return NodeFacts(**{subject: getattr(probes, subject) for subject in subjects})
