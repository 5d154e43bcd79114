"""Synthetic RDMA adapters."""

from __future__ import annotations

from collections.abc import Sequence

from .machine import Machine


def adapter_guid(machine: Machine, name: str) -> int:
    return 0x0002C903 << 32 | machine.number(name)


def add_connectx(
    machine: Machine, name: str, address: str, above: Sequence[str] = (), numa_node: int = 0, ethernet: bool = False
) -> str:
    pci_class = "020000" if ethernet else "020700"
    folder = machine.function(address, "15b3", "1021", pci_class, above=above, numa_node=numa_node, driver="mlx5_core")
    return add_rdma_device(machine, name, folder, "Ethernet" if ethernet else "InfiniBand", 200 if ethernet else 400)


def add_rdma_device(
    machine: Machine,
    name: str,
    function: str,
    link_layer: str,
    rate: int,
    ports: int = 1,
    *,
    interface: str | None = None,
) -> str:
    """Register an RDMA device on a PCI function's folder, and give the device's folder."""
    digits = f"{adapter_guid(machine, name):016x}"
    guid = ":".join(digits[start : start + 4] for start in range(0, 16, 4))
    folder = f"{function}/infiniband/{name}"
    machine.put(folder, node_guid=guid, sys_image_guid=guid, node_desc=f"{machine.name} {name}", fw_ver="28.41.1000")
    machine.link(f"sys/class/infiniband/{name}", folder)
    machine.link(f"{folder}/device", function)
    interface = interface or f"{'ib' if link_layer == 'InfiniBand' else 'en'}-{name}"
    machine.put(f"{function}/net/{interface}", dev_port=0)
    for module in ("ib_uverbs", "rdma_ucm"):
        machine.put(f"sys/module/{module}", initstate="live")
    for port in (f"{folder}/ports/{number + 1}" for number in range(ports)):
        machine.put(port, state="4: ACTIVE", phys_state="5: LinkUp", rate=f"{rate} Gb/sec (4X)", link_layer=link_layer)
        machine.put(f"{port}/gids", **{"0": f"fe80:0000:0000:0000:{guid}"})
    return folder
