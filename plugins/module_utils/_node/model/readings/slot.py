"""An adapter's PCIe link. What can't be read is None."""

from __future__ import annotations

from typing import NamedTuple


class PcieLink(NamedTuple):
    gts: float | None = None
    lanes: int | None = None


class Slot(NamedTuple):
    trained: PcieLink = PcieLink()
    card: PcieLink = PcieLink()  # the most that each end can do
    port: PcieLink = PcieLink()
