"""AMD's compute driver (KFD) lists one node per GPU partition. This groups them into GPUs."""

from __future__ import annotations

from typing import Collection, NamedTuple

from ...base.parsing import attempt, integer, numbered, pairs
from ...machine.host import Host

NODES = "sys/class/kfd/kfd/topology/nodes"


class KfdNode(NamedTuple):
    address: str  # partitions put their number in the function digit
    render_minor: int | None
    unique_id: int
    hive_id: int
    device_id: str | None
    architecture: str | None
    simds: int
    compute_units: int | None
    memory_mib: int | None


def read_gpus(host: Host, render_minors: Collection[int]) -> list[list[KfdNode]]:
    """Each GPU's nodes. A node whose render minor belongs to a PCI function always starts a GPU."""
    gpus: list[list[KfdNode]] = []
    for node in filter(None, (_read_node(host, number) for number in numbered(host.entries(NODES)))):
        siblings = next((nodes for nodes in reversed(gpus) if _is_partition(node, nodes[0])), None)
        if siblings is None or node.render_minor in render_minors:
            gpus.append([node])
        else:
            siblings.append(node)
    return gpus


def _is_partition(node: KfdNode, first: KfdNode) -> bool:
    if node.unique_id and node.unique_id == first.unique_id:
        return True
    # Some drivers give each partition an id of its own, or none.
    return node.address[:-1] == first.address[:-1] and (node.address != first.address or not node.unique_id)


def _properties(text: str) -> dict[str, int]:
    numbers = {name: attempt(integer, value) for name, value in pairs(text, " ").items()}
    properties = {name: value for name, value in numbers.items() if value is not None}
    if not properties:
        raise ValueError(text)
    return properties


def _read_node(host: Host, number: int) -> KfdNode | None:
    properties = host.value(f"{NODES}/{number}/properties", _properties) or {}
    simds = properties.get("simd_count")
    if not simds:
        return None
    location, simds_per_cu = properties.get("location_id", 0), properties.get("simd_per_cu")
    bank = host.value(f"{NODES}/{number}/mem_banks/0/properties", _properties, optional=True) or {}
    return KfdNode(
        address=f"{properties.get('domain', 0):04x}:{location >> 8 & 255:02x}:{location >> 3 & 31:02x}.{location & 7}",
        render_minor=properties.get("drm_render_minor"),
        unique_id=properties.get("unique_id", 0),
        hive_id=properties.get("hive_id", 0),
        device_id=f"{properties['device_id']:04x}" if properties.get("device_id") else None,
        architecture=_gfx_name(properties.get("gfx_target_version")),
        simds=simds,
        compute_units=simds // simds_per_cu if simds_per_cu else None,
        memory_mib=bank.get("size_in_bytes", 0) // 2**20 or None,
    )


def _gfx_name(target: int | None) -> str | None:
    return f"gfx{target // 10000}{target // 100 % 100:x}{target % 100:x}" if target else None
