"""MAC addresses and GUIDs, in any of their spellings."""

from __future__ import annotations

import functools
import re
from types import ModuleType
from typing import NamedTuple

from ..inputs.libraries import require

_AS_NUMBER = re.compile(r"(?:0x|[hs]-)([0-9a-f]{9,16})")  # as ibstat and ibnetdiscover print a GUID
_SHORTEST = 11  # 2:0:0:0:0:1. netaddr would take any plain number


class HardwareId(NamedTuple):
    bits: int  # 48 for a MAC address, 64 for a GUID
    number: int

    def __str__(self) -> str:
        return f"0x{self.number:016x}" if self.bits == 64 else self.number.to_bytes(6, "big").hex(":")


@functools.cache
def netaddr() -> ModuleType:
    return require("netaddr", "acceptance")


def hardware_id(text: str | None) -> HardwareId | None:
    """None for anything else, such as a name, or the 20 bytes of an IPoIB address."""
    text = (text or "").strip().lower()
    if number := _AS_NUMBER.fullmatch(text):
        text = number[1].zfill(16)
    if len(text) < _SHORTEST or text.strip("0123456789abcdef:.-"):
        return None
    try:
        found = netaddr().EUI(text, version=64 if len(text) == 16 and text.isalnum() else None)
    except (netaddr().AddrFormatError, ValueError, TypeError):
        return None
    return HardwareId(found.version, int(found))
