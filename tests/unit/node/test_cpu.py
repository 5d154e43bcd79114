import re

import pytest
from support.node import NFD, OURS, model, read


def without_flags(machine, *flags):
    machine.files["proc/cpuinfo"] = re.sub(rf" ({'|'.join(flags)})\b", "", machine.files["proc/cpuinfo"])
    return machine


def test_sockets_cores_threads_and_caches():
    reading = read(model("cpu"))
    cpu = reading.facts.cpu
    assert (cpu.sockets, cpu.cores, cpu.threads, cpu.threads_per_core) == (2, 16, 32, 2)
    assert [(each.level, each.size_kib, each.instances) for each in cpu.caches] == [(3, 32768, 2)]
    assert [node.cpus for node in cpu.numa_nodes] == ["0-7,16-23", "8-15,24-31"]
    assert reading.labels(f"{OURS}cpu.") == {
        "model-name": "Synthetic-Xeon",
        "stepping": "8",
        "mhz": "2000",
        "sockets": "2",
    }
    assert reading.labels(NFD)["cpu-hardware_multithreading"] == reading.labels(NFD)["memory-numa"] == "true"
    assert reading.warnings == []


@pytest.mark.parametrize("ending", ["\n\0", "\0", "\0\n", "\n\0\0\0"])
@pytest.mark.parametrize("name", ["gb200", "atom"])
def test_sysfs_files_may_end_in_nuls(name, ending):
    machine = model(name)
    machine.files.update(
        {path: (text.removesuffix("\n") or "\n") + ending for path, text in machine.files.items() if path[:4] == "sys/"}
    )
    assert read(machine) == read(model(name))._replace(warnings=[])


@pytest.mark.parametrize("text", ["\0\0", "0-7\0,16-23\n"])
def test_other_nuls_are_damage(text):
    machine = model("cpu")
    machine.files["sys/devices/system/node/node0/cpulist"] = text
    assert read(machine).facts.cpu.numa_nodes[0].cpus is None


def test_numa_nodes_without_cpus_are_counted_apart():
    reading = read(model("gb200"))
    assert (reading.facts.cpu.numa_nodes_with_cpus, reading.facts.cpu.numa_nodes_without_cpus) == (2, 32)
    assert reading.warnings == []


def test_masked_flags_lower_the_level_and_leave_the_identity():
    grace = read(without_flags(model("gb200"), "paca", "pacg", "sve2"))
    assert (grace.facts.cpu.microarchitecture, grace.facts.cpu.isa_level) == ("neoverse_v2", "armv8.2-a")
    assert grace.labels()["archspec.io/cpu.target"] != "neoverse_v2"

    epyc = read(without_flags(model("atom"), "pku", "avx512f"))
    assert (epyc.facts.cpu.microarchitecture, epyc.facts.cpu.isa_level) == ("zen4", "x86_64_v3")
    assert epyc.labels()["archspec.io/cpu.target"] == "zen2"


def test_the_current_and_the_boost_clock_are_not_the_nominal_one():
    machine = model("cpu")
    del machine.files["sys/devices/system/cpu/cpu0/acpi_cppc/nominal_freq"]
    machine.files["proc/cpuinfo"] = machine.files["proc/cpuinfo"].replace("stepping", "cpu MHz\t: 3187.2\nstepping")
    machine.put("sys/devices/system/cpu/cpu0/cpufreq", cpuinfo_max_freq=3800000)
    assert read(machine).facts.cpu.nominal_mhz is None
    machine.put("sys/devices/system/cpu/cpu0/cpufreq", base_frequency=2100000)
    assert read(machine).facts.cpu.nominal_mhz == 2100


@pytest.mark.parametrize(
    ("path", "lost"),
    [
        ("proc/meminfo", {"memory_mib"}),
        ("sys/devices/system/cpu/online", set()),
        ("sys/devices/system/node/node1/cpulist", {"numa_nodes", "numa_nodes_with_cpus", "numa_nodes_without_cpus"}),
        ("sys/class/dmi/id/product_name", {"machine"}),
        ("sys/devices/system/cpu/cpu3/topology/physical_package_id", {"sockets", "socket_cpus"}),
        ("sys/devices/system/cpu/cpu3/topology/thread_siblings_list", set()),
    ],
)
def test_a_garbled_file_costs_only_its_own_fact(path, lost):
    machine = model("cpu")
    whole = vars(read(machine).facts.cpu)
    machine.files[path] = "\x00\x01 nonsense"
    facts, warnings = read(machine)
    assert {name for name, value in vars(facts.cpu).items() if value != whole[name]} == lost
    assert [path in warning for warning in warnings] == [True]
