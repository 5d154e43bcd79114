"""What real machines say of themselves beyond what the checks need: board ids, firmware and link widths."""

from __future__ import annotations

import uuid

from .machine import PCI, Machine
from .roce import set_pcie_link

_BOARDS = {"InfiniBand\n": "MT_0000000838", "Ethernet\n": "MT_0000000834"}
_WIDE_CLASSES = ("0x02", "0x0302", "0x12")  # adapters and accelerators


def add_nameplates(machine: Machine) -> None:
    """Call it once the machine has its devices."""
    machine.put(
        "sys/class/dmi/id",
        bios_version="1.8.2",
        product_serial=f"SYN{machine.number('dmi'):08X}",
        product_uuid=uuid.UUID(int=machine.number("board") << 96, version=4),
    )
    for path, folder in machine.links.items():
        if path.startswith("sys/class/infiniband/"):
            if board := _BOARDS.get(machine.files[f"{folder}/ports/1/link_layer"]):
                machine.put(folder, hca_type="MT4129", board_id=board)
        elif path.startswith(PCI) and machine.files[f"{folder}/class"].startswith(_WIDE_CLASSES):
            if f"{folder}/max_link_speed" not in machine.files:
                set_pcie_link(machine, folder, 32)
            if f"{folder}/current_compute_partition" in machine.files:
                machine.put(folder, vbios_version="113-M3000100-102")
    for path in machine.files:
        if path.startswith("proc/driver/nvidia/gpus/"):
            machine.files[path] += "Video BIOS:\t 96.00.99.00.01\n"
