"""What Slurm is told of each node: its line for ``slurm.conf``, and its lines for ``gres.conf``."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import NamedTuple

from .....module_utils._node.base.parsing import attempt, integer
from .....module_utils._node.checks.shapes import read_expect
from .....module_utils._node.model.facts.cpu import CpuFacts
from .....module_utils._node.model.facts.node import NodeFacts
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...inputs.variables import Variables
from ...model.node_lines import NodeLines
from .gres import accelerators, can_have_type, counted_display_cards, describe_gres
from .gres_types import slurm_word
from .resources import efficiency_cores, real_memory, without_efficiency_cores
from .sockets import Sockets, read_sockets

_FABRICS = {"InfiniBand": "infiniband", "Ethernet": "roce"}


class NodeChoices(NamedTuple):
    """A host's own variables."""

    features: tuple[str, ...] = ()
    gpu_type: str | None = None
    options: Mapping[str, str] = {}
    expected_gpus: int | None = None


class SlurmHost(NamedTuple):
    name: str
    facts: NodeFacts | None
    choices: NodeChoices


def read_node_choices(variables: Variables) -> NodeChoices:
    expected_gpus = read_expect(variables.expect, f"{PREFIX}expect").gpu.count
    return NodeChoices(variables.slurm_features, variables.slurm_gpu_type, variables.slurm_node_options, expected_gpus)


def describe_nodes(
    hosts: Iterable[SlurmHost],
    earlier: Mapping[str, NodeLines],
    socket_kind: str,
    accepted: frozenset[str],
    uses_ecores: bool = False,
    names_mig_by_size: bool = False,
) -> tuple[dict[str, NodeLines], list[str]]:
    """Each node's lines, and notes. A node in trouble keeps what it had, since Slurm must see that it falls short."""
    nodes, unknown, kept, hybrids, untyped = {}, [], [], [], []
    for name, found, given in hosts:
        facts, choices, has_own_count = found, given, "cpus" in map(str.lower, given.options)
        if found and found.cpu and efficiency_cores(found.cpu) and not (uses_ecores or has_own_count):
            hybrids.append(name)
            facts = replace(found, cpu=without_efficiency_cores(found.cpu))
        if found and choices.gpu_type and not can_have_type(found, choices.gpu_type):
            untyped.append(name)
            choices = choices._replace(gpu_type=None)
        before = None if name in accepted else earlier.get(name)
        if facts and before:
            before = before._replace(devices=before.devices - counted_display_cards(facts, before.gres, before.devices))
        lines = _describe(facts, choices, socket_kind, names_mig_by_size) if facts else None
        if facts is None or lines is None:
            unknown.append(name)
            lines = earlier.get(name)
        elif before and (held := _shortfall(facts, choices, lines, before)):
            kept.append(name)
            lines = _keeping(held, lines, before, choices)
        if lines:
            nodes[name] = lines
    notes = {
        "with no usable record, these keep their node line if they had one": unknown,
        f"hardware is sick or missing, so these keep what they had (see {PREFIX}slurm_accept_hardware)": kept,
        "efficiency cores are left out, as slurmd does without SlurmdParameters=allow_ecores": hybrids,
        f"{PREFIX}slurm_gpu_type is not used, since with MIG it must be a part of the GPU's name": untyped,
    }
    return nodes, [f"{note}: {abridge(names)}" for note, names in notes.items() if names]


def _shortfall(facts: NodeFacts, choices: NodeChoices, lines: NodeLines, before: NodeLines) -> set[str]:
    """The fields that would now hide a fault."""
    held = set()
    if before.devices and not _has_its_accelerators(facts, choices, before):
        held |= {"Gres", "Features"}
    if facts.rdma is None or facts.rdma.adapters is None or (facts.rdma.capable and not facts.rdma.adapters):
        held |= {"Features"} if before.fields.get("Features") != lines.fields.get("Features") else set()
    memory, earlier = (attempt(integer, each.fields.get("RealMemory")) or 0 for each in (lines, before))
    if memory < earlier * 0.98:
        held.add("RealMemory")
    chosen = {key.lower() for key in choices.options}
    return {key for key in held if key.lower() not in chosen}


def _has_its_accelerators(facts: NodeFacts, choices: NodeChoices, before: NodeLines) -> bool:
    devices, gpus, expected = accelerators(facts), facts.gpu, choices.expected_gpus or 0
    if gpus is None or gpus.logical is None or not all(device.usable for device in devices):
        return False
    if any(gpu.partitioned and not gpu.partitions for gpu in gpus.devices):  # MIG instances are gone after a reboot
        return False
    # AMD GPUs in one mode have equal numbers of partitions.
    amd = [gpu for gpu in gpus.devices if gpu.vendor == "amd"]
    modes = {(gpu.device_id, gpu.compute_partition) for gpu in amd}
    if len({(gpu.device_id, gpu.compute_partition, len(gpu.partitions or ())) for gpu in amd}) > len(modes):
        return False
    is_declared = 0 < expected == gpus.usable
    return is_declared or (len(devices) >= before.devices and (gpus.usable or 0) >= expected)


def _keeping(held: Set[str], lines: NodeLines, before: NodeLines, choices: NodeChoices) -> NodeLines:
    fields = {**lines.fields, **{key: before.fields.get(key, "") for key in held}}
    if "Features" in held:
        fields["Features"] = ",".join(filter(None, dict.fromkeys([*fields["Features"].split(","), *choices.features])))
    gres, devices = (before.gres or lines.gres, before.devices) if "Gres" in held else (lines.gres, lines.devices)
    return NodeLines({key: value for key, value in fields.items() if value}, gres, devices)


def _describe(facts: NodeFacts, choices: NodeChoices, socket_kind: str, names_mig_by_size: bool) -> NodeLines | None:
    cpu = facts.cpu
    memory = real_memory(cpu, facts.gpu) if cpu else None
    if cpu is None or not (cpu.threads and memory):
        return None
    sockets = read_sockets(cpu, socket_kind)
    gres = describe_gres(facts, sockets, choices.gpu_type, choices.expected_gpus or 0, names_mig_by_size)
    fields = {
        **_cpu_fields(cpu.threads, sockets),
        "RealMemory": str(memory),
        "Gres": gres.counts,
        "Features": ",".join(dict.fromkeys([*_features(facts, cpu), *choices.features])),
    }
    overridden = {key.lower() for key in choices.options}
    own = {key: value for key, value in fields.items() if value and key.lower() not in overridden}
    return NodeLines({**own, **choices.options}, gres.lines, gres.devices)


def _cpu_fields(threads: int, sockets: Sockets | None) -> dict[str, str]:
    shape = (sockets.count, sockets.cores_each, sockets.threads_per_core) if sockets else ()
    return dict(zip(("CPUs", "Sockets", "CoresPerSocket", "ThreadsPerCore"), map(str, (threads, *shape)), strict=False))


def _features(facts: NodeFacts, cpu: CpuFacts) -> list[str]:
    """From what is fitted, and never from the state of a link."""
    devices = accelerators(facts)
    adapters = [device for device in (facts.rdma.devices if facts.rdma else ()) if device.is_adapter]
    ports = [port for adapter in adapters for port in adapter.ports]
    words = [
        cpu.microarchitecture,
        *sorted({device.vendor for device in devices}),
        *sorted({device.product for device in devices if device.product}),
        *sorted({_FABRICS[port.link_layer] for port in ports if port.link_layer in _FABRICS}),
    ]
    return [word for word in map(slurm_word, words) if word]
