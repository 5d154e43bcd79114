"""FuriosaAI Warboy and RNGD."""

from __future__ import annotations

from ...machine.host import Host
from .vendor import NpuVendor, first_version

MANAGEMENT = "sys/class/rngd_mgmt"


class _Furiosa(NpuVendor):
    def driver_version(self, host: Host) -> str | None:
        paths = (f"{MANAGEMENT}/{name}/version" for name in host.entries(MANAGEMENT))
        return first_version(host, paths) or super().driver_version(host)


FURIOSA = _Furiosa(
    name="furiosa",
    vendor_id="1ed2",
    products={"0000": "Warboy", "0001": "RNGD", "0002": "RNGD-Plus", "2222": "RNGD-S"},
    kernel_module="furiosa_rngd",
)
