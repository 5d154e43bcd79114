"""Synthetic NVIDIA GPUs, and what nvidia-smi says of them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from .machine import Machine

NO_CLUSTER = "00000000-0000-0000-0000-000000000000"
FULL_QUERY = ("nvidia-smi", "-q", "-x")
NVLINKS = 18


class Product(NamedTuple):
    name: str
    device_id: str
    architecture: str
    capability: str
    memory_mib: int
    nvlink_gbytes: float
    chip_to_chip: bool = False
    pci_class: str = "030200"


H100 = Product("NVIDIA H100 80GB HBM3", "2330", "Hopper", "9.0", 81559, 26.562)
GB200 = Product("NVIDIA GB200", "2941", "Blackwell", "10.0", 189471, 53.125, chip_to_chip=True)


class Card(NamedTuple):
    product: Product
    address: str
    above: Sequence[str] = ()
    numa_node: int = 0
    mig: Sequence[str] | None = None  # profiles, if it is in MIG mode
    cluster: str = NO_CLUSTER
    clique: int = 0


def add_nvidia(machine: Machine, cards: Sequence[Card], driver: str = "580.105.08") -> None:
    """The cards are in nvidia-smi's order. Their minors run the other way, as they can on real nodes."""
    machine.put("sys/module/nvidia", version=driver)
    elements, capabilities, listing, nvlinks = [], [], [], []
    for index, card in enumerate(cards):
        product, bus_id, minor = card.product, "0000" + card.address.upper(), len(cards) - 1 - index
        uuid = f"GPU-{machine.number(card.address):08x}-0000-4000-8000-{index:012x}"
        machine.function(
            card.address,
            "10de",
            product.device_id,
            product.pci_class,
            above=card.above,
            numa_node=card.numa_node,
            driver="nvidia",
        )
        machine.put(
            f"proc/driver/nvidia/gpus/{card.address}",
            information=f"Model:\t {product.name}\nGPU UUID:\t {uuid}\nDevice Minor:\t {minor}\nGPU Excluded:\t No",
        )
        elements.append(_element(card, bus_id, uuid, minor, machine.number("serial", card.address)))
        capabilities.append(f"{bus_id}, {product.capability}\n")
        listing.append(f"GPU {index}: {product.name} (UUID: {uuid})\n")
        nvlinks.append(listing[-1] + _nvlinks(card))
        listing += (
            f"  MIG {profile:<11} Device {slot:>2}: (UUID: MIG-0)\n" for slot, profile in enumerate(card.mig or ())
        )
    machine.answer(
        FULL_QUERY,
        f'<?xml version="1.0" ?>\n<nvidia_smi_log>\n<driver_version>{driver}</driver_version>\n'
        f"<cuda_version>13.0</cuda_version>\n{''.join(elements)}</nvidia_smi_log>\n",
    )
    machine.answer(("nvidia-smi", "--query-gpu=pci.bus_id,compute_cap", "--format=csv,noheader"), "".join(capabilities))
    machine.answer(("nvidia-smi", "-L"), "".join(listing))
    machine.answer(("nvidia-smi", "nvlink", "-s"), "".join(nvlinks))
    machine.answer(("dcgmi", "health", "-c", "-j"), json.dumps({"body": {"Overall Health": {"value": "Healthy"}}}))
    if any(card.cluster != NO_CLUSTER for card in cards):
        machine.answer(("systemctl", "is-active", "--quiet", "nvidia-imex.service"), "\n")
        machine.answer(("nvidia-imex-ctl", "-q"), "READY\n")


def add_ecc_error(machine: Machine, index: int = 0) -> None:
    """Give one GPU of a finished machine an uncorrectable error in its memory."""
    call = machine.calls[FULL_QUERY]
    head, *gpus = str(call["stdout"]).split("<gpu id=")
    gpus[index] = gpus[index].replace("<dram_uncorrectable>0<", "<dram_uncorrectable>1<")
    call["stdout"] = "<gpu id=".join([head, *gpus])


def _nvlinks(card: Card) -> str:
    if card.mig is not None:
        return "NVML: Unable to retrieve NVLink information as all links are inActive\n"
    return "".join(f"\t Link {link}: {card.product.nvlink_gbytes} GB/s\n" for link in range(NVLINKS))


def _element(card: Card, bus_id: str, uuid: str, minor: int, serial: int) -> str:
    counters = _zeros("sram_uncorrectable_parity", "sram_uncorrectable_secded", "dram_uncorrectable")
    reasons = ("sw_power_cap", "hw_slowdown", "hw_thermal_slowdown", "hw_power_brake_slowdown", "sw_thermal_slowdown")
    slowdowns = "".join(f"<clocks_event_reason_{each}>Not Active</clocks_event_reason_{each}>" for each in reasons)
    return f"""<gpu id="{bus_id}">
  <product_name>{card.product.name}</product_name>
  <product_architecture>{card.product.architecture}</product_architecture>
  <mig_mode><current_mig>{"Disabled" if card.mig is None else "Enabled"}</current_mig></mig_mode>
  <mig_devices>{"".join(map(_mig_element, card.mig or ())) or "None"}</mig_devices>
  <serial>{serial:013}</serial>
  <uuid>{uuid}</uuid>
  <minor_number>{minor}</minor_number>
  <fb_memory_usage><total>{card.product.memory_mib} MiB</total></fb_memory_usage>
  <fabric>
    <state>Completed</state><status>Success</status>
    <cliqueId>{card.clique}</cliqueId><clusterUuid>{card.cluster}</clusterUuid>
  </fabric>
  <c2c_mode>{"Enabled" if card.product.chip_to_chip else "Disabled"}</c2c_mode>
  <gpu_recovery_action>None</gpu_recovery_action>
  <pci><pci_gpu_link_info><link_widths>
    <max_link_width>16x</max_link_width><current_link_width>16x</current_link_width>
  </link_widths></pci_gpu_link_info></pci>
  <clocks_event_reasons>{slowdowns}</clocks_event_reasons>
  <ecc_mode><current_ecc>Enabled</current_ecc></ecc_mode>
  <ecc_errors>
    <volatile>{counters}</volatile>
    <aggregate>{counters}<sram_threshold_exceeded>No</sram_threshold_exceeded></aggregate>
  </ecc_errors>
  <remapped_rows>
    {_zeros("remapped_row_corr", "remapped_row_unc")}
    <remapped_row_pending>No</remapped_row_pending><remapped_row_failure>No</remapped_row_failure>
  </remapped_rows>
</gpu>
"""


def _zeros(*names: str) -> str:
    return "".join(f"<{name}>0</{name}>" for name in names)


def _mig_element(profile: str) -> str:
    slices = int(profile[0])
    return (
        f"<mig_device><device_attributes><shared><multiprocessor_count>{16 * slices}</multiprocessor_count>"
        f"<copy_engine_count>{slices}</copy_engine_count></shared></device_attributes>"
        f"<fb_memory_usage><total>{9984 * slices} MiB</total></fb_memory_usage></mig_device>"
    )
