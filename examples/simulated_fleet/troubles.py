"""What is wrong in the simulated fleet, as ``troubles`` in its description has it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .machine import Machine
from .nvidia import add_ecc_error


def add_troubles(machine: Machine, leaves: dict[str, str], troubles: Mapping[str, Any]) -> None:
    """``leaves`` has the leaf of each of the machine's adapters, and is changed too."""
    own = {kind: trouble for kind, trouble in troubles.items() if trouble.get("host") == machine.name}
    if ecc := own.get("ecc_error"):
        add_ecc_error(machine, ecc["gpu"])
    if firmware := own.get("old_firmware"):
        machine.put(machine.links[f"sys/class/infiniband/{firmware['adapter']}"], fw_ver=firmware["version"])
    if rail := own.get("miswired_rail"):
        leaves[rail["adapter"]] = rail["leaf"]
    for adapter, leaf in leaves.items():
        if leaf == troubles.get("dead_leaf", {}).get("leaf"):
            port = machine.links[f"sys/class/infiniband/{adapter}"] + "/ports/1"
            machine.put(port, state="1: DOWN", phys_state="2: Polling", rate="10 Gb/sec (4X SDR)")
