"""Synthetic Rebellions NPUs, and what rbln-smi says of them."""

from __future__ import annotations

import json
from collections.abc import Sequence

from .machine import Machine


def add_rebellions(
    machine: Machine, device_id: str, product: str, cards: int, dies: int = 1, driver: str = "3.0.0"
) -> Sequence[str]:
    """Gives the dies' addresses."""
    rows = []
    addresses = []
    for index in range(cards * dies):
        card, die = divmod(index, dies)
        numa_node = 2 * card // cards
        address, above = machine.slot(card, die, numa_node)
        folder = machine.function(
            address, "1eff", device_id, "120000", above=above, numa_node=numa_node, driver="rebellions"
        )
        machine.put(f"sys/class/rebellions/rbln{index}", card_name=product, kernel_version=driver, status=0)
        machine.link(f"sys/class/rebellions/rbln{index}/device", folder)
        addresses.append(address)
        rows.append(
            {
                "npu": index,
                "name": product,
                "sid": f"{machine.number('card', card):016}",
                "device": f"rbln{index}",
                "status": "normal",
                "fw_ver": driver,
                "pci": {"dev": f"0x{device_id}", "bus_id": address, "numa_node": str(numa_node)},
                "memory": {"total": str(16 * 2**30)},
            }
        )
    machine.answer(("rbln-smi", "-j"), json.dumps({"KMD_version": driver, "devices": rows[::-1]}))
    return addresses
