"""The one rule that tells a node's display cards from its compute GPUs.

The PCI class alone won't do, since an RTX A6000 has that of a console card. The chip decides, by the ids of pci.ids and
the drivers' tables. Those are known with or without a driver, and are in the records of every release.
"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Iterable, Protocol, TypeVar

from .facts.gpu import GpuFacts, with_devices
from .facts.node import NodeFacts
from .facts.topology import guaranteed_affinity

VGA_CLASS = "0300"
DISPLAY_DRIVERS = ("nouveau", "radeon")

_DISPLAY_PRODUCTS = ("DGX Display", "NVIDIA DGX Display")  # which NVIDIA's own tools skip
# In AMD's processors, except Strix Halo, which is bought to compute on.
_INTEGRATED_CHIPS = re.compile(r"amd:(?!1586)(1...|98..)")
_SMALL_CHIPS = re.compile(
    r"""nvidia:( 0... | 1[0-2].. | 13[0-9a]. | 13b[0-9a-c] | 14..  # up to the small Maxwells, less the Tesla M10
               | 1c.. | 1d[0-7]. | 1f[89a-f].                      # GP106 to GP108, and TU117: P400, T1000
               | 25(?!b6)[89a-f]. )                                # GA107: RTX A400, less the A2 and A16
      | amd:( [459]... | 66[0-6]. | 67[0-9ef]. | 68[0-589a-f].     # before Vega, less the large chips
            | 69[89]. | 734. | 74[23]. )                           # Polaris 12, Navi 14 and Navi 24""",
    re.VERBOSE,
)
# These are fitted for either job, so their company decides.
_MIDDLING_CHIPS = re.compile(
    r"""nvidia:( 13(?!f[23])[c-f]. | 1[be][89a-f]. | 1f.. | 21..    # GM204 less the Teslas, GP104, TU104 to TU116
               | (?!25b6|27b[678])(2[47][89a-f]. | 2[58df]..)      # GA104, AD104, GB205 and below, less the A16 and L4
               | 2c3[34] )                                         # RTX PRO 4000
      | amd:( 67[a-d]. | 73[ef]. | 74[89]. | 759. )""",
    re.VERBOSE,
)
_OLD_CHIPS = re.compile(r"nvidia:1[0-9a-d]..")  # before Turing, which the open driver lacks
_BASEBOARD_PRODUCT = re.compile(r"SXM|HBM3|OAM|\b(G?B[123]00|G?H200|H20|MI250X?|MI3..X)\b(?! NVL)")

_INTEGRATED, _DISPLAY, _COMPUTE = range(3)


class Chip(Protocol):
    """What the rule needs of a GPU."""

    @property
    def vendor(self) -> str: ...
    @property
    def device_id(self) -> str | None: ...
    @property
    def pci_class(self) -> str | None: ...
    @property
    def driver(self) -> str | None: ...
    @property
    def product(self) -> str | None: ...
    @property
    def parent(self) -> str | None: ...


AnyChip = TypeVar("AnyChip", bound=Chip)


def compute_gpus(devices: Iterable[AnyChip], nvswitches: int | None) -> list[AnyChip]:
    """All but the display cards. A node keeps the best kind that it has, and any card of a model that it keeps."""
    listed = list(devices)
    physical = [each for each in listed if each.parent is None]
    headless = [each for each in physical if is_headless(each)]
    has_baseboard = any(nvswitches or _BASEBOARD_PRODUCT.search(each.product or "") for each in headless)
    ranks = [_rank(each, bool(headless), has_baseboard) for each in physical]
    best = max(ranks, default=_COMPUTE)
    models = {_model(each) for each, rank in zip(physical, ranks) if rank == best}
    return [each for each in listed if each.parent or _model(each) in models]


def is_integrated(gpu: Chip) -> bool:
    return gpu.pci_class in (VGA_CLASS, "0380") and bool(_INTEGRATED_CHIPS.fullmatch(_model(gpu)))


def is_headless(gpu: Chip) -> bool:
    """A GPU that has left the bus has no class, and says nothing of the others."""
    return gpu.pci_class not in (VGA_CLASS, None) and not is_integrated(gpu)


def _model(gpu: Chip) -> str:
    return f"{gpu.vendor}:{gpu.device_id or gpu.product}"


def _rank(gpu: Chip, is_beside_headless: bool, is_beside_baseboard: bool) -> int:
    if is_integrated(gpu):
        return _INTEGRATED
    is_lesser = _MIDDLING_CHIPS.fullmatch(_model(gpu)) or (gpu.driver is None and _OLD_CHIPS.fullmatch(_model(gpu)))
    is_spare = is_beside_baseboard or (is_beside_headless and is_lesser)
    is_for_display = is_spare or gpu.driver in DISPLAY_DRIVERS or _SMALL_CHIPS.fullmatch(_model(gpu))
    return _DISPLAY if gpu.product in _DISPLAY_PRODUCTS or (gpu.pci_class == VGA_CLASS and is_for_display) else _COMPUTE


def set_display_cards_apart(facts: GpuFacts) -> GpuFacts:
    kept = compute_gpus(facts.devices, facts.nvswitches)
    if len(kept) == len(facts.devices):
        return facts
    return replace(
        with_devices(facts, kept),
        display_cards=tuple(gpu for gpu in facts.devices if gpu not in kept),
        drivers={vendor: each for vendor, each in facts.drivers.items() if any(gpu.vendor == vendor for gpu in kept)},
    )


def without_display_cards(facts: NodeFacts) -> NodeFacts:
    """Earlier releases stored them among the GPUs."""
    gpus, topology = facts.gpu and set_display_cards_apart(facts.gpu), facts.topology
    if gpus is None or gpus is facts.gpu:
        return facts
    if topology:
        cards = {card.address for card in gpus.display_cards}
        devices = tuple(device for device in topology.devices if device.address not in cards)
        matrix = {address: row for address, row in topology.affinity.items() if address not in cards}
        affinity = guaranteed_affinity(devices, matrix)
        topology = replace(topology, devices=devices, affinity=matrix, gpu_nic_affinity=affinity)
    return replace(facts, gpu=gpus, topology=topology)
