"""The many spellings of a port's name."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

_REMARK = re.compile(r"(?<=.)\s*\(.*\)$")  # as in SONiC's Eth1(Port1)
_NUMBER = re.compile(r"[0-9]{1,9}")
_NUMBERED = re.compile(r"([a-z]*(?:-[a-z]+)?)[ _#-]*([0-9]{1,9}(?:(?:[/:. -]|s|p| port )[0-9]{1,9})*)")
_PCI_ADDRESS = re.compile(r"(?:([0-9a-f]{4,8}):)?([0-9a-f]{2}:[0-9a-f]{2}\.[0-7])")
# Each with the abbreviations that switches take for it.
_FAMILIES = {
    "ethernet": "e|et|eth|ethernet",
    "gigabit": "gi|gig|gige|gigabitethernet",
    "ten": "te|tengige|tengigabitethernet",
    "twentyfive": "twe|twentyfivegige",
    "forty": "fo|fortygige|fortygigabitethernet",
    "hundred": "hu|hundredgige|hundredgigabitethernet",
    "fourhundred": "fh|fou|fourhundredgige",
    "": "p|port",
}


class PortName(NamedTuple):
    """Equal for two spellings of one name."""

    family: str  # blank for a bare number
    numbers: tuple[int, ...] = ()


@functools.lru_cache(maxsize=4096)
def port_name(text: str) -> PortName:
    text = _REMARK.sub("", text.strip().casefold())
    if address := _PCI_ADDRESS.fullmatch(text):
        return PortName(f"{int(address[1] or '0', 16):04x}:{address[2]}")
    numbered = _NUMBERED.fullmatch(text)
    if not numbered or text == "eth0":  # a SONiC switch has both eth0 and Ethernet0
        return PortName(text)
    family = next((name for name, forms in _FAMILIES.items() if re.fullmatch(forms, numbered[1])), numbered[1])
    return PortName(family, tuple(map(int, _NUMBER.findall(numbered[2]))))


def is_pci_address(text: str) -> bool:
    return bool(_PCI_ADDRESS.fullmatch(text.casefold()))


def infiniband_ports(name: PortName, by_cage: bool) -> tuple[int, ...]:
    """The numbers that ibnetdiscover may have for a switch's port. None fit a name such as a director's 3/17.

    A cage holds two ports, so 17/2, 1/17/2 and sw17p2 are all port 34. ``by_cage`` says whether 1/17 is port 17, as on
    a switch of single ports, or either port of cage 17.
    """
    match name.numbers:
        case (port,):
            return (port,)
        case (1, cage) if by_cage:
            return (2 * cage - 1, 2 * cage)
        case (1, port):
            return (port,)
        case (cage, 1 | 2 as half) | (1, cage, 1 | 2 as half):
            return (2 * (cage - 1) + half,)
    return ()
