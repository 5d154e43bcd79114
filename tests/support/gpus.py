"""Synthetic GPU nodes, and ways to break them."""

import re
import tempfile
from pathlib import Path

from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.gpu import (
    bad_pages,
    bus,
    count,
    dcgmi_health,
    driver,
    ecc,
    fabric_mgr,
    imex,
    nvlink_speed,
    pcie,
    row_remap,
    throttle,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.shapes import read_expect
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.judging import sum_up
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.reader import read_clock, take_reading
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host

from examples.simulated_fleet.machine import PCI

from .checks import NOW, judge
from .node import NVIDIA_XML, folder_of

MODULES = (bad_pages, bus, count, dcgmi_health, driver, ecc, fabric_mgr, imex, nvlink_speed, pcie, row_remap, throttle)
CHECKS = {module.CHECK.name: module.CHECK for module in MODULES}
NEEDS = {need for check in CHECKS.values() for need in check.needs}
NVLINK = ("nvidia-smi", "nvlink", "-s")


def address(index):
    """Of a GPU in the eight-GPU models."""
    return f"0000:{0x13 + 0x18 * index:02x}:00.0"


def verdict(name, machine, limits=None, **expected):
    return judge(CHECKS[name], machine, {"gpu": expected}, **limits or {})


def outcome(name, machine, limits=None, **expected):
    """The status, the action and the addresses."""
    found = verdict(name, machine, limits, **expected)
    return found.status, found.action, [entity.address for entity in found.entities]


def statuses(machine, **expected):
    """Of all the checks, from one reading. A crash fails the test."""
    expect = read_expect({"gpu": expected}, "expect")
    with tempfile.TemporaryDirectory() as folder:
        host = Host(str(machine if isinstance(machine, Path) else machine.write(Path(folder))))
        reading = take_reading(host, read_clock(host, NOW, 600), NEEDS, expect, {})
    assert reading.crashes == {}
    return {name: sum_up(list(each.judge(reading, expect, each.limits)), "").status for name, each in CHECKS.items()}


def having(status, found):
    return {name for name in found if found[name] == status}


def edit_xml(machine, index, pattern, replacement):
    head, *gpus = re.split(r"(?=<gpu id=)", machine.calls[NVIDIA_XML]["stdout"])
    gpus[index], changes = re.subn(pattern, replacement, gpus[index], count=1, flags=re.DOTALL)
    assert changes, pattern
    machine.answer(NVIDIA_XML, head + "".join(gpus))
    return machine


def set_xml(machine, index, **elements):
    """Change the first element of each name, in one GPU."""
    for name, text in elements.items():
        edit_xml(machine, index, rf"<{name}>.*?</{name}>", f"<{name}>{text}</{name}>")
    return machine


def unbind(machine, index, driver=None):
    """Take a GPU from its driver, and perhaps give it to another."""
    link = f"{folder_of(machine, address(index))}/driver"
    del machine.links[link]
    if driver:
        machine.link(link, f"sys/bus/pci/drivers/{driver}")
    del machine.files[f"proc/driver/nvidia/gpus/{address(index)}/information"]
    call = machine.calls[NVIDIA_XML]
    call["stdout"] = re.sub(rf'(?s)<gpu id="0000{address(index).upper()}">.*?</gpu>', "", call["stdout"])
    return machine


def unplug(machine, index):
    del machine.links[f"{PCI}/{address(index)}"]
    return machine


def log(machine, *messages):
    machine.put("dev", kmsg="\n".join(f"4,{number},9000000,-;{text}" for number, text in enumerate(messages)))
    return machine
