"""Which labels may be missing only because a probe failed. Any other that is missing no longer holds."""

from __future__ import annotations

from typing import Iterator

from ..model.facts.gpu import GpuFacts
from ..model.facts.node import NodeFacts
from ..model.facts.npu import NpuFacts
from . import amd, nfd, nvidia, rackwise, rbln
from .options import LabelOptions

_ARCHSPEC = "archspec.io/"
_AMD = ("amd.com/", f"beta.{amd.PREFIX}")
_NAMESPACES = {
    "rbln": (rbln.PREFIX,),
    "nvidia": (nvidia.PREFIX,),
    "amd": _AMD,
    "nfd": (nfd.PREFIX,),
    "archspec": (_ARCHSPEC,),
    "rackwise": (rackwise.PREFIX,),
}
_TROUBLE = ("failed", "unresponsive", "garbled")


def uncertain_prefixes(facts: NodeFacts, options: LabelOptions) -> tuple[str, ...]:
    """How the keys of such labels start, within the sets that are on."""
    namespaces = tuple(namespace for name in options.sets for namespace in _NAMESPACES.get(name, ()))
    return tuple(prefix for prefix in _of_node(facts, options) if prefix.startswith(namespaces))


def _of_node(facts: NodeFacts, options: LabelOptions) -> Iterator[str]:
    if facts.cpu and None in (facts.cpu.vendor, facts.cpu.sockets):
        yield from (_ARCHSPEC, f"{nfd.PREFIX}cpu-", f"{nfd.PREFIX}memory-", f"{rackwise.PREFIX}cpu.")
    if facts.rdma and facts.rdma.active_ports is None:
        yield from (f"{nfd.PREFIX}rdma.", f"{rackwise.PREFIX}rdma.", f"{rackwise.PREFIX}gpu-nic-affinity")
    if facts.gpu:
        yield from _of_gpus(facts.gpu)
    if facts.npu:
        yield from _of_npus(facts.npu, options)


def _of_gpus(facts: GpuFacts) -> Iterator[str]:
    if facts.on_bus is None:
        yield from (nvidia.PREFIX, *_AMD, f"{nfd.PREFIX}pci-", f"{rackwise.PREFIX}gpu")
    # A tool is right to fail when its driver serves no device.
    served = [gpu for gpu in facts.devices if gpu.vendor == "nvidia" and gpu.usable is not False]
    if served and facts.drivers["nvidia"].tool in (*_TROUBLE, "absent"):  # as it is while its package is upgraded
        yield from (nvidia.PREFIX, f"{rackwise.PREFIX}gpu.")
    if any(gpu.vendor == "amd" and gpu.usable and gpu.simds is None for gpu in facts.devices):
        yield from _AMD
    if any(gpu.index is not None and gpu.compute_capability is None for gpu in served):
        yield from (f"{nvidia.PREFIX}gpu.compute.", f"{nvidia.PREFIX}gpu.family")
    if any(partition.profile is None for gpu in served for partition in gpu.partitions or ()):
        yield from (f"{nvidia.PREFIX}mig-", f"{nvidia.PREFIX}gpu.product", f"{nvidia.PREFIX}gpu.slices.")


def _of_npus(facts: NpuFacts, options: LabelOptions) -> Iterator[str]:
    if facts.on_bus is None:
        yield f"{nfd.PREFIX}pci-"
    is_served = any(npu.vendor == "rebellions" and npu.usable is not False for npu in facts.devices)
    if facts.on_bus is None or (is_served and facts.drivers["rebellions"].tool in _TROUBLE):
        names = ("npu.present", "npu.count", "npu.product", "driver-version.")
        yield from (rbln.PREFIX + name for name in (*names, *(["npu.family"] if options.rbln_family else [])))
        yield f"{rackwise.PREFIX}npu."
