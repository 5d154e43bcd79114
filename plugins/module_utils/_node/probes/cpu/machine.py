"""The machine's DMI identity, and the hypervisor under it."""

from __future__ import annotations

from ...machine.host import Host
from ...model.facts.cpu import CpuFacts, Machine

_HYPERVISOR_MARKS = {
    "kvm": ("qemu", "kvm", "openstack", "amazon ec2", "google compute engine", "cloud hypervisor"),
    "vmware": ("vmware",),
    "hyperv": ("virtual machine",),
    "xen": ("xen",),
}
_CLOCK_SOURCES = "sys/devices/system/clocksource/clocksource0/available_clocksource"


def read_machine(host: Host) -> Machine:
    folder = "sys/class/dmi/id" if host.exists("sys/class/dmi/id") else "sys/devices/virtual/dmi/id"

    def public(name: str) -> str | None:
        return host.line(f"{folder}/{name}", optional=True)

    def for_root(name: str) -> str | None:
        return host.line(f"{folder}/{name}", quiet=True)

    return Machine(
        hostname=host.line("proc/sys/kernel/hostname", optional=True),
        vendor=public("sys_vendor"),
        product=public("product_name"),
        version=public("product_version"),
        serial=for_root("product_serial"),
        uuid=for_root("product_uuid"),
        board_vendor=public("board_vendor"),
        board=public("board_name"),
        chassis_serial=for_root("chassis_serial"),
        asset_tag=public("chassis_asset_tag"),
        bios_vendor=public("bios_vendor"),
        bios_version=public("bios_version"),
    )


def read_hypervisor(host: Host, cpu: CpuFacts, machine: Machine) -> str | None:
    """Only x86 says whether it is a guest."""
    if cpu.architecture != "x86_64" or cpu.flags is None:
        return None
    if "hypervisor" not in cpu.flags:
        return "none"
    clues = f"{host.line(_CLOCK_SOURCES, quiet=True)} {machine.vendor} {machine.product}".lower()
    return next((name for name, marks in _HYPERVISOR_MARKS.items() if any(mark in clues for mark in marks)), "unknown")
