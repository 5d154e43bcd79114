"""Huawei Ascend."""

from __future__ import annotations

from ...base.parsing import matching
from ...machine.host import Host
from ..pci import PciFunction
from .vendor import NpuVendor

_version_line = matching(r"(?ims).*?^Version=(\S+)")


class _Ascend(NpuVendor):
    def is_npu(self, function: PciFunction) -> bool:
        """Kunpeng processors have compression engines of the same class, with ids that start with an a."""
        return super().is_npu(function) and not (function.device_id or "").startswith("a")

    def driver_version(self, host: Host) -> str | None:
        return host.value("usr/local/Ascend/driver/version.info", _version_line, optional=True)


ASCEND = _Ascend(
    name="huawei",
    vendor_id="19e5",
    products={
        "d100": "Ascend310",
        "d500": "Ascend310P",
        "d801": "Ascend910",
        "d802": "Ascend910B",
        "d803": "Ascend910C",
    },
    makes_other_devices=True,
)
