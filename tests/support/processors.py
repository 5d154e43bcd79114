"""Synthetic processors whose cores are not all alike."""

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.processors import CPUS, XEON, add_processors

from .node import remove

RAPTOR_LAKE, ARROW_LAKE = 0xBA, 0xC6


def with_cores(threads, model=143):
    """One Intel socket, with a core for each count of threads."""
    machine, total = Machine(), sum(threads)
    processor = XEON._replace(identity={**XEON.identity, "model": model}, threads_per_core=1)
    add_processors(machine, processor, "desktop", sockets=1, cores=total)
    remove(machine, "/cache/")
    first = 0
    for core, count in enumerate(threads):
        mask = (2**count - 1) << first
        for cpu in range(first, first + count):
            lists = {"thread_siblings_list": f"{first}-{first + count - 1}", "core_id": core}
            masks = {"thread_siblings": f"{mask:08x}", "core_siblings": f"{2**total - 1:08x}"}
            machine.put(f"{CPUS}/cpu{cpu}/topology", **lists, **masks)
        first += count
    machine.put("sys/devices/system/node/node0", cpumap=f"{2**total - 1:08x}", meminfo="Node 0 MemTotal: 262144 kB")
    return machine


def hybrid(large, small, threads=2, model=RAPTOR_LAKE):
    machine, split = with_cores([threads] * large + [1] * small, model), large * threads
    machine.put("sys/devices/cpu_core", cpus=f"0-{split - 1}")
    machine.put("sys/devices/cpu_atom", cpus=f"{split}-{split + small - 1}")
    # Without these hwloc, and so slurmd, does not tell the kinds apart.
    machine.files["proc/hwloc-nofile-info"] = "Architecture: x86_64\n"
    for cpu in range(split + small):
        machine.put(f"{CPUS}/cpu{cpu}/cpufreq", cpuinfo_max_freq=5_000_000 if cpu < split else 3_700_000)
    return machine
