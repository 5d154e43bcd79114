"""A synthetic BM.GPU.H100.8 on Oracle Cloud, in good health, and what its network's tools say of it."""

from __future__ import annotations

import json

from .adapters import add_rdma_device
from .machine import Machine
from .nvidia import H100, Card, add_nvidia
from .processors import CPUS, XEON, add_processors

FRONT_END = (2, 11)
RAILS = tuple(number for number in range(18) if number not in FRONT_END)


def bm_gpu_h100(machine: Machine) -> None:
    """Eight GPUs, each on a PCIe switch with two RoCE adapters, and two adapters for the front end."""
    add_processors(machine, XEON, "BM.GPU.H100.8")
    machine.put("sys/class/dmi/id", chassis_asset_tag="OracleCloud.com")
    for cpu in range(int(machine.files[f"{CPUS}/online"].partition("-")[2]) + 1):
        machine.put(f"{CPUS}/cpu{cpu}/cpufreq", scaling_governor="performance")
    add_nvidia(machine, [Card(H100, *machine.slot(gpu, 0, gpu // 4), gpu // 4) for gpu in range(8)])
    for switch in range(4):
        machine.function(f"0000:{5 + switch:02x}:00.0", "10de", "22a3", "068000", driver="nvidia-nvswitch")
    _add_adapters(machine)
    answer_snap(machine, "1.48.0-17")


def _add_adapters(machine: Machine) -> None:
    addresses = {}
    for rail, number in enumerate(RAILS):
        address, above = machine.slot(rail // 2, 1 + rail % 2, rail // 8)
        folder = machine.function(
            address, "15b3", "1021", "020000", above=above, numa_node=rail // 8, driver="mlx5_core"
        )
        add_rdma_device(machine, f"mlx5_{number}", folder, "Ethernet", 200, interface=f"rdma{rail}")
        addresses[f"rdma{rail}"] = f"192.0.2.{rail + 1}"
        answer_mlxlink(machine, f"mlx5_{number}")
        answer_mlxreg(machine, f"mlx5_{number}")
        answer_wpa_cli(machine, f"rdma{rail}")
    for index, number in enumerate(FRONT_END):
        folder = machine.function(f"0000:0{11 + index:x}:00.0", "15b3", "101d", "020000", driver="mlx5_core")
        add_rdma_device(machine, f"mlx5_{number}", folder, "Ethernet", 100, interface=f"eth{index}")
        addresses[f"eth{index}"] = f"198.51.100.{index + 1}"
        answer_mlxlink(machine, f"mlx5_{number}", {"Speed": "100G"})
        answer_mlxreg(machine, f"mlx5_{number}")
        answer_wpa_cli(machine, f"eth{index}", None)
    answer_ip(machine, addresses)


def answer_ip(machine: Machine, addresses: dict[str, str]) -> None:
    """An interface with an empty address has none."""
    links = [
        {"ifname": name, "addr_info": [{"local": address, "prefixlen": 24, "scope": "global"}] if address else []}
        for name, address in addresses.items()
    ]
    machine.answer(("ip", "-json", "address", "show"), json.dumps(links))


def answer_mlxlink(machine: Machine, device: str, changes: dict[str, str] | None = None, tool: str = "mlxlink") -> None:
    """A change to a field that only some links have, such as ``Symbol BER``, adds it."""
    sections = {
        "Operational Info": {"State": "Active", "Physical state": "LinkUp", "Speed": "200G", "Width": "4x"},
        "Physical Counters and BER Info": {"Effective Physical BER": "15E-255", "Raw Physical BER": "2E-11"},
        "Troubleshooting Info": {"Status Opcode": "0", "Recommendation": "No issue was observed"},
    }
    output = {
        title: {name: (changes or {}).get(name, value) for name, value in fields.items()}
        for title, fields in sections.items()
    }
    usual = {name for fields in sections.values() for name in fields}
    added = {name: value for name, value in (changes or {}).items() if name not in usual}
    output["Physical Counters and BER Info"].update(added)
    reply = {"result": {"output": output}, "status": {"code": 0, "message": "success"}}
    machine.answer((tool, "-d", device, "-c", "--json"), json.dumps(reply))


def answer_mlxreg(machine: Machine, device: str, value: int = 0, tool: str = "mlxreg") -> None:
    fields = {"local_port": 1, "cmd_type": 3, "algo_slot": 0, "value": value}
    rows = "".join(f"{name:<20}| 0x{number:08x}\n" for name, number in fields.items())
    indexes = "--indexes=local_port=1,pnat=0,lp_msb=0,algo_slot=0,algo_param_index=0"
    machine.answer(
        (tool, "-d", device, "-y", "--get", "--op", "cmd_type=3", "--reg_name=PPCC", indexes),
        f"Sending access register...\n\n{'Field Name':<20}| Data\n{'=' * 32}\n{rows}{'=' * 32}\n",
    )


def answer_wpa_cli(machine: Machine, interface: str, state: str | None = "AUTHENTICATED") -> None:
    """Without a state, no supplicant runs on the interface."""
    argv = ("wpa_cli", "status", "-i", interface)
    if state is None:
        complaint = f"Failed to connect to non-global ctrl_ifname: {interface}  error: No such file or directory\n"
        machine.answer(argv, exit_code=255, stderr=complaint)
    else:
        port = "Authorized" if state == "AUTHENTICATED" else "Unauthorized"
        machine.answer(argv, f"key_mgmt=IEEE 802.1X (no WPA)\nSupplicant PAE state={state}\nsuppPortStatus={port}\n")


def answer_snap(machine: Machine, version: str) -> None:
    machine.answer(
        ("snap", "list", "oracle-cloud-agent"),
        "Name                Version    Rev  Tracking       Publisher  Notes\n"
        f"oracle-cloud-agent  {version}  1    latest/stable  synthetic  classic\n",
    )
