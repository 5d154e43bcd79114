"""One reading of a node: its facts, and what changes too often to be a fact."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..facts.cpu import CpuFacts
from ..facts.gpu import GpuFacts
from ..facts.npu import NpuFacts
from ..facts.rdma import RdmaFacts
from ..verdict import Entity
from .clock import Clock
from .counters import PortCounters
from .fabric import FabricPort, Link, Rttcc, Supplicants
from .gpu import Dcgm, GpuHealth, Imex, NvLinks
from .kernel import KernelLog
from .npu import NpuHealth


@dataclass(frozen=True)
class CloudAgent:
    """Oracle's, which configures the RDMA network. Where it applies and has no version or problem, it is absent."""

    applies: bool = False
    versions: tuple[str, ...] = ()  # rpm lists two while an upgrade runs
    problem: str | None = None


@dataclass(frozen=True)
class Reading:
    """The first four are always read. The rest stay empty unless a check that is on needs them."""

    clock: Clock
    cpu: CpuFacts
    rdma: RdmaFacts
    fabric: tuple[FabricPort, ...]
    gpu: GpuFacts = field(default_factory=GpuFacts)
    npu: NpuFacts = field(default_factory=NpuFacts)
    gpu_health: GpuHealth = field(default_factory=GpuHealth)
    nvlinks: NvLinks = field(default_factory=NvLinks)
    dcgm: Dcgm = field(default_factory=Dcgm)
    imex: Imex = field(default_factory=Imex)
    npu_health: NpuHealth = field(default_factory=NpuHealth)
    kernel: KernelLog = field(default_factory=KernelLog)
    counters: PortCounters = field(default_factory=PortCounters)
    links: dict[Entity, Link] = field(default_factory=dict)
    wpa: Supplicants = field(default_factory=Supplicants)
    rttcc: Rttcc = field(default_factory=Rttcc)
    agent: CloudAgent = field(default_factory=CloudAgent)
    governors: dict[str | None, list[int]] = field(default_factory=dict)  # the CPUs under each
    pci_addresses: frozenset[str] = frozenset()
    crashes: dict[str, str] = field(default_factory=dict)  # our own errors, by the field that they cost
