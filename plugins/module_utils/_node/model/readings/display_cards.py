"""The tools and the log also speak of display cards, whose troubles are no reason to keep jobs off a node."""

from __future__ import annotations

from .node import Reading


def overlook_display_cards(reading: Reading) -> Reading:
    """Their PCIe errors stay, since those can bring the whole node down."""
    if not reading.gpu.display_cards:
        return reading
    addresses = {card.address for card in reading.gpu.display_cards}
    indexes = {card.index for card in reading.gpu.display_cards} - {None}
    health, nvlinks, dcgm, log = reading.gpu_health, reading.nvlinks, reading.dcgm, reading.kernel
    events = (each for each in log.events if each.address not in addresses or each.kind.startswith("pcie"))
    return reading._replace(
        gpu_health=health._replace(
            lost=tuple(address for address in health.lost if address not in addresses),
            recovery_action={
                address: each for address, each in health.recovery_action.items() if address not in addresses
            },
        ),
        nvlinks=nvlinks._replace(gpus=tuple(each for each in nvlinks.gpus if each.gpu_index not in indexes)),
        dcgm=dcgm._replace(incidents=tuple(each for each in dcgm.incidents if each.gpu_index not in indexes)),
        kernel=log._replace(events=tuple(events)),
    )
