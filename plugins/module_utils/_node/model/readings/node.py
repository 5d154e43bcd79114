"""One reading of a node: its facts, and what changes too often to be a fact."""

from __future__ import annotations

from typing import Mapping, NamedTuple

from ..facts.cpu import CpuFacts
from ..facts.gpu import GpuFacts
from ..facts.node import NodeFacts
from ..facts.npu import NpuFacts
from ..facts.rdma import RdmaFacts
from ..verdict import Entity
from .clock import Clock
from .counters import PortCounters
from .fabric import FabricPort, Link, Rttcc, Supplicants
from .gpu import Dcgm, GpuHealth, Imex, NvLinks, Service
from .kernel import KernelLog, ResetRequest
from .npu import NpuHealth
from .pcie import Occupants, PcieErrors
from .site import SiteAnswer
from .slot import Slot


class CloudAgent(NamedTuple):
    """Oracle's, which configures the RDMA network. Where it applies and has no version or problem, it is absent."""

    applies: bool = False
    versions: tuple[str, ...] = ()  # rpm lists two while an upgrade runs
    problem: str | None = None


class Reading(NamedTuple):
    """The first four are always read. The rest stay empty unless a check that is on needs them."""

    clock: Clock
    cpu: CpuFacts
    rdma: RdmaFacts
    fabric: tuple[FabricPort, ...]
    gpu: GpuFacts = GpuFacts()
    npu: NpuFacts = NpuFacts()
    gpu_health: GpuHealth = GpuHealth()
    nvlinks: NvLinks = NvLinks()
    dcgm: Dcgm = Dcgm()
    imex: Imex = Imex()
    fabric_manager: Service = Service()
    npu_health: NpuHealth = NpuHealth()
    kernel: KernelLog = KernelLog()
    resets: Mapping[str, ResetRequest] = {}  # by PCI address, as is the next
    pcie_errors: Mapping[str, PcieErrors] = {}
    occupants: Occupants = Occupants()
    counters: PortCounters = PortCounters()
    links: Mapping[Entity, Link] = {}
    slots: Mapping[str, Slot] = {}  # by the adapter's address
    wpa: Supplicants = Supplicants()
    rttcc: Rttcc = Rttcc()
    agent: CloudAgent = CloudAgent()
    governors: Mapping[str | None, list[int]] = {}  # the CPUs under each
    pci_addresses: frozenset[str] = frozenset()
    build: NodeFacts = NodeFacts()  # only the subjects that the declared build is about
    site: Mapping[str, SiteAnswer] = {}  # by the name of the site's check
    crashes: Mapping[str, str] = {}  # our own errors, by the field that they cost
