"""Synthetic AMD MI300X GPUs, whole or partitioned."""

from __future__ import annotations

from collections.abc import Sequence

from .machine import Machine

KFD = "sys/class/kfd/kfd/topology/nodes"
DIES = 8
MEMORY_BYTES = 192 * 2**30


def add_mi300x(
    machine: Machine,
    address: str,
    above: Sequence[str] = (),
    numa_node: int = 0,
    mode: str = "SPX",
    product: str = "AMD Instinct MI300X OAM",
    spare_device: str = "amdgpu_xcp_",
) -> None:
    index = sum(path.endswith("/current_compute_partition") for path in machine.files)
    folder = machine.function(address, "1002", "74a1", "120000", above=above, numa_node=numa_node, driver="amdgpu")
    machine.put("sys/module/amdgpu", version="6.10.5", srcversion="0123456789ABCDEF0123456")
    machine.put(folder, product_name=product, serial_number=machine.number(address), mem_info_vram_total=MEMORY_BYTES)
    machine.put(folder, current_compute_partition=mode, available_compute_partition="SPX, DPX, QPX, CPX")
    machine.put(folder, current_memory_partition="NPS1", available_memory_partition="NPS1, NPS4")
    machine.put(f"{folder}/drm/renderD{128 + DIES * index}", dev=f"226:{128 + DIES * index}")
    machine.put(folder, current_link_width=16, max_link_width=16)
    machine.put(f"{folder}/ras", gpu_vram_bad_pages="", umc_err_count="ue: 0\nce: 0", gfx_err_count="ue: 0\nce: 0")
    machine.put(f"{folder}/hwmon/hwmon{index}", temp2_input=45000, temp2_crit=100000)
    for spare in range(DIES - 1):  # the driver makes these in every mode
        machine.put(f"sys/devices/platform/{spare_device}{(DIES - 1) * index + spare}", modalias="platform:amdgpu_xcp")

    machine.put(f"{KFD}/0", properties="cpu_cores_count 32\nsimd_count 0")
    partitions = {"SPX": 1, "DPX": 2, "QPX": 4, "CPX": DIES}[mode]
    for partition in range(partitions):
        properties = {
            "simd_count": 1216 // partitions,
            "simd_per_cu": 4,
            "gfx_target_version": 90402,
            "device_id": 0x74A1,
            "location_id": int(address[5:7], 16) << 8 | partition,
            "domain": 0,
            "drm_render_minor": 128 + DIES * index + partition,
            "hive_id": machine.number("hive"),
            "unique_id": machine.number("unique", address),
        }
        node = f"{KFD}/{1 + DIES * index + partition}"
        machine.put(node, properties="\n".join(f"{name} {value}" for name, value in properties.items()))
        machine.put(f"{node}/mem_banks/0", properties=f"heap_type 1\nsize_in_bytes {MEMORY_BYTES // partitions}")
