"""Hardware that a site names, and that then counts as NPUs."""

from __future__ import annotations

from typing import NamedTuple, Tuple


class SiteAccelerator(NamedTuple):
    """An id is four hexadecimal digits, or the number that YAML made of what was typed."""

    vendor_id: str | int
    device_id: str | int
    vendor: str
    product: str

    def may_be(self, vendor_id: str | None, device_id: str | None) -> bool:
        return vendor_id in _spellings(self.vendor_id) and device_id in _spellings(self.device_id)


SiteAccelerators = Tuple[SiteAccelerator, ...]


def _spellings(typed: str | int) -> list[str]:
    """YAML reads both 0x04d2 and 1234 as one number, and both 0x0008 and 0010 as another."""
    if isinstance(typed, str):
        return [typed]
    return [f"{typed:04x}", f"{typed:04o}" if typed <= 0o777 else str(typed)]
