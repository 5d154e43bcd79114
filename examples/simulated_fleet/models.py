"""The kinds of node in the simulated fleet."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from .adapters import add_connectx
from .amd import add_mi300x
from .kernel import add_running_kernel
from .machine import Machine
from .nvidia import GB200, H100, Card, add_nvidia
from .oracle import bm_gpu_h100
from .processors import EPYC, GRACE, XEON, add_memory_nodes, add_processors
from .rebellions import add_rebellions
from .roce import NO_LINK, add_bond, add_efa, add_roce, add_switchdev_rail, disable


def gb200(machine: Machine, clique: int = 1) -> None:
    """An NVLink compute tray. Each GPU and each adapter has a host bridge of its own."""
    _tray(machine, clique)
    for rail in range(4):
        add_connectx(machine, f"mlx5_{rail}", f"000{rail}:03:00.0", numa_node=rail // 2)


def h100(machine: Machine, mig_gpus: int = 0) -> None:
    """Eight GPUs, each on a PCIe switch with its rail's adapter, and an Ethernet adapter for storage."""
    add_processors(machine, XEON, "HGX H100")
    cards = []
    for rail in range(8):
        node = rail // 4
        cards.append(Card(H100, *machine.slot(rail, 0, node), node, ["1g.10gb"] * 7 if rail < mig_gpus else None))
        add_connectx(machine, f"mlx5_{rail}", *machine.slot(rail, 1, node), node)
    add_nvidia(machine, cards)
    add_connectx(machine, "mlx5_8", "0000:0b:00.0", ethernet=True)
    for switch in range(4):
        machine.function(f"0000:{5 + switch:02x}:00.0", "10de", "22a3", "068000", driver="nvidia-nvswitch")
    machine.link("run/systemd/units/invocation:nvidia-fabricmanager.service", f"run/systemd/units/{'0' * 32}")
    machine.function("0000:02:00.0", "1a03", "2000", "030000", driver="ast")


def h100_console(machine: Machine) -> None:
    """With a GeForce GT 710 for its console, which the driver is too new to serve."""
    h100(machine)
    machine.function("0000:03:00.0", "10de", "128b", "030000")
    machine.function("0000:03:00.1", "10de", "0e0f", "040300")


def switchdev_tray(machine: Machine) -> None:
    """An NVLink tray with four RoCE rails of four planes each, and a front end whose second port is off."""
    _tray(machine, clique=1)
    for rail, domain in enumerate(("0000", "0002", "0010", "0012")):
        add_switchdev_rail(machine, rail, domain, rail // 2)
    for node, (name, domain) in enumerate((("mlx5_8", "0007"), ("mlx5_17", "0017"))):
        function = machine.function(f"{domain}:01:00.0", "15b3", "1021", "020000", numa_node=node, driver="mlx5_core")
        port = add_roce(machine, name, function, f"eth{node}", 200)
    machine.put(port, **NO_LINK)
    disable(machine, "eth1")


def h100_bonded(machine: Machine, mode: str = "802.3ad 4") -> None:
    """Each rail is a bond of a card's two ports."""
    _hgx(machine, "HGX H100 with RoCE")
    for rail in range(8):
        add_bond(machine, rail, *machine.slot(rail, 1, rail // 4), rail // 4, mode)


def h100_efa(machine: Machine) -> None:
    """An EC2 instance with four EFA devices beside each GPU."""
    _hgx(machine, "p5.48xlarge")
    machine.put("sys/class/dmi/id", sys_vendor="Amazon EC2")
    machine.files["proc/cpuinfo"] = re.sub(r"(?m)^(flags\s*:)", r"\1 hypervisor", machine.files["proc/cpuinfo"])
    for number in range(32):
        add_efa(machine, *machine.slot(number // 4, 1 + number % 4, number // 16), number // 16)


def _tray(machine: Machine, clique: int) -> None:
    add_processors(machine, GRACE, "GB200 tray")
    add_memory_nodes(machine, range(2, 34))
    cluster = f"5e1f0000-0000-4000-8000-{clique:012x}"
    cards = [Card(GB200, f"00{8 + n:02x}:01:00.0", numa_node=n // 2, cluster=cluster, clique=32766) for n in range(4)]
    add_nvidia(machine, cards)


def _hgx(machine: Machine, product: str) -> None:
    add_processors(machine, XEON, product)
    add_nvidia(machine, [Card(H100, *machine.slot(gpu, 0, gpu // 4), gpu // 4) for gpu in range(8)])
    for switch in range(4):
        machine.function(f"0000:{5 + switch:02x}:00.0", "10de", "22a3", "068000", driver="nvidia-nvswitch")


def mi300x(machine: Machine, mode: str = "SPX") -> None:
    add_processors(machine, EPYC, "MI300X platform")
    for rail in range(8):
        add_mi300x(machine, *machine.slot(rail, 0, rail // 4), rail // 4, mode)
        add_connectx(machine, f"mlx5_{rail}", *machine.slot(rail, 1, rail // 4), rail // 4)


def rebellions(machine: Machine, device_id: str, product: str, cards: int, dies: int = 1) -> None:
    add_processors(machine, EPYC, f"{product} server")
    add_rebellions(machine, device_id, product, cards, dies)
    add_connectx(machine, "mlx5_0", "0000:0b:00.0")


def cpu(machine: Machine) -> None:
    add_processors(machine, XEON, "Compute node")
    add_connectx(machine, "mlx5_0", "0000:0b:00.0")


_HARDWARE: dict[str, Callable[..., None]] = {
    "gb200": gb200,
    "h100": h100,
    "h100_mig": partial(h100, mig_gpus=2),
    "h100_console": h100_console,
    "h100_bonded": h100_bonded,
    "h100_efa": h100_efa,
    "switchdev_tray": switchdev_tray,
    "mi300x": mi300x,
    "mi300x_cpx": partial(mi300x, mode="CPX"),
    "atom": partial(rebellions, device_id="1220", product="RBLN-CA22", cards=8),
    "atom_max": partial(rebellions, device_id="1250", product="RBLN-CA25", cards=8, dies=4),
    "rebel": partial(rebellions, device_id="2130", product="RBLN-CR13", cards=4),
    "cpu": cpu,
    "oci_h100": bm_gpu_h100,
}


def _running(hardware: Callable[..., None], machine: Machine, **options: object) -> None:
    hardware(machine, **options)
    add_running_kernel(machine)


MODELS: dict[str, Callable[..., None]] = {name: partial(_running, hardware) for name, hardware in _HARDWARE.items()}
