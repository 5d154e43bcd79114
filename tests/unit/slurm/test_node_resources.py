"""The cores and the memory in a node line. Slurm's xcpuinfo.c and get_mach_stat.c say what slurmd finds."""

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.site.node_files import plan_node_files
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.site.nodes import SlurmHost, read_node_choices
from support.node import model, read, remove
from support.processors import ARROW_LAKE, RAPTOR_LAKE, hybrid, with_cores
from unit.sources.surveys import variables

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.processors import CPUS, GRACE, add_processors

GIB = 1024


def plan(machine, uses_ecores=False, **values):
    host = SlurmHost("n", read(machine).facts, read_node_choices(variables(**values)))
    return plan_node_files([host], variables(), {}, uses_ecores=uses_ecores)


def shape(machine, **options):
    fields = plan(machine, **options).nodes["n"].fields
    return [int(fields[key]) for key in ("CPUs", "Sockets", "CoresPerSocket", "ThreadsPerCore") if key in fields]


def test_efficiency_cores_are_left_out_with_a_note():
    assert shape(hybrid(6, 8)) == [12, 1, 6, 2]
    assert shape(hybrid(8, 16, threads=1, model=ARROW_LAKE)) == [8, 1, 8, 1]
    (note,) = plan(hybrid(6, 8)).notes
    assert note.endswith("allow_ecores: n")


def test_they_count_where_slurm_uses_them_or_the_site_gives_the_count():
    assert shape(hybrid(6, 8), uses_ecores=True) == shape(hybrid(6, 8), slurm_node_options={"CPUs": 20}) == [20]
    assert plan(hybrid(6, 8), uses_ecores=True).notes == []


def test_they_are_found_where_the_kernel_or_an_old_record_does_not_list_them():
    assert shape(with_cores([2] * 6 + [1] * 8, RAPTOR_LAKE)) == [12, 1, 6, 2]
    machine = with_cores([1] * 6, ARROW_LAKE)
    for cpu, size in enumerate(["48K"] * 2 + ["32K"] * 4):
        machine.put(f"{CPUS}/cpu{cpu}/cache/index0", level=1, type="Data", size=size, shared_cpu_list=cpu)
    assert shape(machine) == [2, 1, 2, 1]


def test_other_processors_keep_all_their_cpus():
    assert shape(with_cores([2, 2, 2, 1])) == [7]  # a Xeon with a thread offline
    assert shape(with_cores([2] * 6, RAPTOR_LAKE)) == [12, 1, 6, 2]
    assert shape(with_cores([1] * 6, RAPTOR_LAKE)) == [6, 1, 6, 1]


def test_offline_cpus_are_left_out_without_the_kernels_list():
    machine = with_cores([2, 2, 2])
    del machine.files[f"{CPUS}/online"]
    machine.put(f"{CPUS}/cpu5", online=0)
    assert shape(machine) == [5]


def memory_gib(machine, total_gib=1152):
    """Of a machine with 1024 GiB beside its processors, and two nodes of 64 GiB that have no CPUs."""
    for node in (2, 3):
        machine.put(f"sys/devices/system/node/node{node}", cpulist="", meminfo=f"Node {node} MemTotal: {2**26} kB")
    machine.put("proc", meminfo=f"MemTotal: {total_gib * 2**20} kB")
    return int(plan(machine).nodes["n"].fields["RealMemory"]) // GIB


def test_a_line_never_claims_more_than_the_kernels_total():
    assert memory_gib(model("cpu"), total_gib=1100) == 1089


def test_memory_without_cpus_counts_unless_it_can_be_a_gpus():
    grace, unread, power9 = Machine(), model("gb200"), model("gb200")
    add_processors(grace, GRACE, "Grace without a GPU")
    remove(unread, "sys/bus/pci")
    power9.put("proc", cpuinfo="processor : 0\ncpu : POWER9, altivec supported")
    power9.put("proc/sys/kernel", arch="ppc64le")
    assert {memory_gib(each) for each in (model("cpu"), model("h100"), model("mi300x"), grace)} == {1152 * 99 // 100}
    assert {memory_gib(each) for each in (model("gb200"), unread, power9)} == {1024 * 99 // 100}


def test_memory_without_cpus_counts_where_the_total_was_read_before_it_came():
    assert memory_gib(model("cpu"), total_gib=1024) == 1152 * 99 // 100
    assert memory_gib(model("cpu"), total_gib=1000) == 990


def test_the_list_of_efficiency_cores_is_enough():
    machine = with_cores([2] * 6 + [1] * 8)
    machine.put("sys/devices/cpu_atom", cpus="12-19")
    assert shape(machine) == [12, 1, 6, 2]
