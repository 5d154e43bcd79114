"""What a healthy kernel shows, a day after boot."""

from __future__ import annotations

import posixpath
import uuid

from .machine import Machine

UPTIME = 86400
_PORT_COUNTERS = (
    "link_downed",
    "link_error_recovery",
    "local_link_integrity_errors",
    "port_rcv_errors",
    "symbol_error",
)


def add_running_kernel(machine: Machine) -> None:
    """Call it once the machine has its RDMA ports."""
    machine.put("dev", kmsg="5,0,0,-;Linux version 6.8.0-synthetic\n6,1,2500000,-;Run /init as init process")
    machine.put("proc", uptime=f"{UPTIME}.00 {UPTIME}.00")
    machine.put("proc/sys/kernel/random", boot_id=uuid.UUID(int=machine.number("boot"), version=4))
    for path in [path for path in machine.files if "/infiniband/" in path and path.endswith("/phys_state")]:
        port = posixpath.dirname(path)
        if machine.files.get(f"{port}/link_layer") != "Unknown\n":  # EFA has no such counters
            machine.put(f"{port}/counters", **dict.fromkeys(_PORT_COUNTERS, 0))
