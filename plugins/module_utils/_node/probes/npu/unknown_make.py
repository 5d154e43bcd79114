"""Accelerators of vendors that we don't know. Each is known by its class, and named by its vendor's id."""

from __future__ import annotations

from dataclasses import replace
from typing import Collection

from ...model.facts.npu import Npu
from ..pci import PciBus

_CLASS = "1200"
# Their functions of this class are GPUs or parts of a processor, such as a laptop's NPU or a compression engine.
_NO_NPU_CARDS = ("1002", "1022", "10de", "177d", "8086")  # AMD twice, NVIDIA, Cavium and Intel


def npus_of_unknown_make(bus: PciBus, known_vendor_ids: Collection[str]) -> list[Npu]:
    return [
        replace(function.describe(Npu, vendor_id), card=function.first_of_card)
        for function in bus.functions.values()
        if (vendor_id := function.vendor_id)
        and function.is_of_class(_CLASS)
        and vendor_id not in (*known_vendor_ids, *_NO_NPU_CARDS)
    ]
