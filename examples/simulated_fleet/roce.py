"""Synthetic Ethernet adapters, with the interfaces that tell of their cables."""

from __future__ import annotations

from collections.abc import Sequence

from .adapters import add_rdma_device
from .machine import Machine

INTERFACES = "sys/class/net"
NO_LINK = {"state": "1: DOWN", "phys_state": "3: Disabled"}  # whether the port is off, or has lost its cable
_VPORTS = 18  # of a function in switchdev mode: itself, 16 virtual functions, and last its uplink


def add_interface(machine: Machine, function: str, name: str, gbps: int, **files: object) -> str:
    folder = f"{function}/net/{name}"
    machine.put(folder, dev_port=0, flags="0x1003", operstate="up", carrier=1, speed=gbps * 1000, **files)
    machine.put(folder, carrier_down_count=1)
    machine.link(f"{INTERFACES}/{name}", folder)
    if "/virtual" not in function:
        machine.link(f"{folder}/device", function)
    return folder


def pull_cable(machine: Machine, interface: str) -> None:
    machine.put(machine.links[f"{INTERFACES}/{interface}"], operstate="down", carrier=0, speed=-1)


def disable(machine: Machine, interface: str) -> None:
    """The kernel refuses to give the carrier and speed of such an interface."""
    folder = machine.links[f"{INTERFACES}/{interface}"]
    machine.put(folder, flags="0x1002", operstate="down")
    for name in ("carrier", "speed"):
        del machine.files[f"{folder}/{name}"]


def add_roce(machine: Machine, name: str, function: str, interface: str, gbps: int) -> str:
    """Give the folder of its port."""
    device = add_rdma_device(machine, name, function, "Ethernet", gbps, interface=interface)
    add_interface(machine, function, interface, gbps)
    return f"{device}/ports/1"


def add_switchdev_rail(machine: Machine, rail: int, domain: str, numa_node: int) -> None:
    """A ConnectX-8 behind its own switch, with four planes, one RDMA device for all, and one virtual function."""
    above = [f"pci{domain}:00"]
    for bus, (vendor, device, gts) in enumerate((("10de", "22b2", 32), ("15b3", "197c", 32), ("15b3", "197c", 64))):
        address = f"{domain}:{bus:02x}:00.0"
        bridge = machine.function(address, vendor, device, "060400", above=above, numa_node=numa_node)
        set_pcie_link(machine, bridge, gts)
        above.append(address)
    *planes, virtual = (
        machine.function(
            f"{domain}:03:00.{number}", "15b3", device, "020000", above=above, numa_node=numa_node, driver="mlx5_core"
        )
        for number, device in enumerate(("1023", "1023", "1023", "1023", "101e"))
    )
    for plane, function in enumerate(planes):
        set_pcie_link(machine, function, 64)
        add_interface(machine, function, f"rdma_p{plane}_rail{rail}", 200, phys_port_name=f"p{plane}")
    machine.put(f"{planes[0]}/net/rdma{rail}", phys_port_name="pf0vf0", flags="0x1003", carrier=1)
    ports = len(planes) * _VPORTS
    folder = add_rdma_device(
        machine, f"rdma_rail{rail}", planes[0], "Ethernet", 200, ports, interface=f"rdma_p0_rail{rail}"
    )
    for number in range(1, ports + 1):
        machine.put(
            f"{folder}/ports/{number}", rate="200 Gb/sec (2X NDR)", **({} if number in (2, _VPORTS) else NO_LINK)
        )
        del machine.files[f"{folder}/ports/{number}/gids/0"]
    machine.put(planes[0], sriov_totalvfs=16, sriov_numvfs=1)
    machine.link(f"{virtual}/physfn", planes[0])
    machine.put(add_roce(machine, f"rdma_vf_rail{rail}", virtual, f"rdma_vf_rail{rail}", 200), **NO_LINK)
    disable(machine, f"rdma_vf_rail{rail}")  # until a pod takes it


def add_bond(
    machine: Machine, number: int, address: str, above: Sequence[str], numa_node: int, mode: str = "802.3ad 4"
) -> None:
    """A card whose two ports are one RDMA device, on the first function and with the rate of that one alone."""
    name, members = f"bond{number}", [f"ens{number}f{port}" for port in range(2)]
    bond = add_interface(machine, "sys/devices/virtual", name, 400 if mode.startswith("802.3ad") else 200)
    machine.put(f"{bond}/bonding", mode=mode, slaves=" ".join(members))
    for index, member in enumerate(members):
        function = machine.function(
            f"{address[:-1]}{index}", "15b3", "1021", "020000", above=above, numa_node=numa_node, driver="mlx5_core"
        )
        folder = add_interface(machine, function, member, 200, phys_port_name=f"p{index}")
        machine.link(f"{folder}/master", bond)
        is_backup = index and mode.startswith("active-backup")
        machine.put(f"{folder}/bonding_slave", mii_status="up", state="backup" if is_backup else "active")
        if index == 0:
            port = add_rdma_device(machine, f"mlx5_bond_{number}", function, "Ethernet", 200, interface=member)
    machine.put(f"{port}/ports/1/gid_attrs/ndevs", **{"0": name, "3": name})
    machine.put(f"{port}/ports/1/gids", **{"3": f"0000:0000:0000:0000:0000:ffff:c000:02{number + 1:02x}"})


def add_efa(machine: Machine, address: str, above: Sequence[str], numa_node: int) -> None:
    """It has no interface and no link counters, and its driver always says that it is active."""
    function = machine.function(address, "1d0f", "efa1", "020000", above=above, numa_node=numa_node, driver="efa")
    name = f"rdmap{int(address[5:7], 16)}s0"
    folder = add_rdma_device(machine, name, function, "Unknown", 100)
    del machine.files[f"{function}/net/en-{name}/dev_port"]
    machine.put(folder, fw_ver="0.0.0.0", node_desc="", sys_image_guid="0000:0000:0000:0000")
    machine.put(f"{folder}/ports/1", rate="100 Gb/sec (4X EDR)")
    machine.put(f"{folder}/ports/1/hw_counters", rx_drops=0, rx_pkts=0, tx_pkts=0)


def set_pcie_link(machine: Machine, function: str, gts: float, lanes: int = 16) -> None:
    """A link that has trained at the most that the function can do."""
    speed = f"{gts:.1f} GT/s PCIe"
    machine.put(
        function, max_link_speed=speed, current_link_speed=speed, max_link_width=lanes, current_link_width=lanes
    )
