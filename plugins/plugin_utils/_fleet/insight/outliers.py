"""What sets a host apart from others of its hardware class."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from .hardware import Hardware


class Outlier(NamedTuple):
    host: str
    what: str  # such as "NIC firmware" or "rail cabling"
    devices: tuple[str, ...]  # names or addresses; none if it is the whole host's
    value: str
    usual: str
    peers: int  # the hosts that have the usual value
    group: str  # what it was compared within


def find_outliers(hardware: Mapping[str, Hardware]) -> list[Outlier]:
    return []
