import re

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.site.node_files import (
    plan_node_files,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.site.nodes import SlurmHost, read_node_choices
from support.node import NVIDIA_XML, folder_of, model, read, remove

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.nvidia import H100, Card, add_nvidia
from examples.simulated_fleet.processors import CPUS, XEON, add_processors

GPU = "0000:13:00.0"


def files(machines, earlier=None, socket="package", accepted="", **variables):
    choices = read_node_choices(Variables({f"rackwise_{name}": value for name, value in variables.items()}.get))
    hosts = [SlurmHost(name, machine and read(machine).facts, choices) for name, machine in machines.items()]
    return plan_node_files(
        hosts, Variables({"rackwise_slurm_accept_hardware": accepted.split()}.get), earlier or {}, socket
    ).files


def lines(text):
    return [line.split(" #")[0] for line in text.splitlines() if not line.startswith("#")]


def one_gpu(local_cpus, cores=8):
    machine = Machine()
    add_processors(machine, XEON, "server", cores=cores)
    add_nvidia(machine, [Card(H100, GPU)])
    machine.put(folder_of(machine, GPU), local_cpulist=local_cpus)
    return machine


def cores_of(machine, **options):
    (line,) = lines(files({"n": machine}, **options)["gres.conf"])
    return dict(field.split("=") for field in line.split()).get("Cores")


def test_equal_nodes_are_folded_and_files_follow_the_real_minors():
    made = files({"g1": model("h100"), "g2": model("h100"), "c1": model("cpu")}, slurm_gpu_type="h100")
    shape = "CPUs=32 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=1037312"
    assert lines(made["rackwise-nodes.conf"]) == [
        f"NodeName=c1 {shape} Features=sapphirerapids,infiniband",
        f"NodeName=g[1-2] {shape} Gres=gpu:h100:8 Features=sapphirerapids,nvidia,nvidia_h100_80gb_hbm3,infiniband,roce",
    ]
    # The first four GPUs are on the first socket, and have the last four minors.
    assert lines(made["gres.conf"]) == [
        "NodeName=g[1-2] Name=gpu Type=h100 File=/dev/nvidia[0-3] Cores=8-15",
        "NodeName=g[1-2] Name=gpu Type=h100 File=/dev/nvidia[4-7] Cores=0-7",
    ]


@pytest.mark.parametrize(
    ("name", "gres", "first"),
    [
        ("h100_mig", "gpu:nvidia_h100_80gb_hbm3:6,gpu:nvidia_h100_80gb_hbm3_1g.10gb:14", "AutoDetect=nvml"),
        ("mi300x", "gpu:amd_instinct_mi300x_oam:8", "File=/dev/dri/renderD[128,136,144,152] Cores=0-7"),
        ("mi300x_cpx", "gpu:amd_instinct_mi300x_oam:64", "File=/dev/dri/renderD[128-159] Cores=0-7"),
        ("rebel", "npu:rbln-cr13:4", "File=/dev/rbln[0-1] Cores=0-7"),
    ],
)
def test_other_accelerators(name, gres, first):
    made = files({"n": model(name)})
    assert f" Gres={gres} " in made["rackwise-nodes.conf"]
    assert first in lines(made["gres.conf"])[0]


def test_gpu_memory_is_not_the_nodes_memory():
    machine = model("gb200")
    machine.put("proc", meminfo=f"MemTotal: {2**31} kB")
    assert "RealMemory=1037312 " in files({"n": machine})["rackwise-nodes.conf"]


def test_thread_ids_become_core_numbers_of_whole_sockets():
    assert cores_of(one_gpu("48-63,176-191", cores=64)) == "0-63"
    assert cores_of(one_gpu("112-127,240-255", cores=64)) == "64-127"
    assert cores_of(one_gpu("0-31")) is None


def test_interleaved_numbering():
    machine = one_gpu(",".join(map(str, range(1, 32, 2))))
    for cpu in range(32):
        machine.put(f"{CPUS}/cpu{cpu}/topology", physical_package_id=cpu % 2)
    assert cores_of(machine) == "8-15"


def test_a_socket_is_what_slurm_takes_for_one():
    machine = one_gpu("4-7,20-23")
    for node in range(4):
        cpus = f"{4 * node}-{4 * node + 3},{16 + 4 * node}-{19 + 4 * node}"
        machine.put(f"sys/devices/system/node/node{node}", cpulist=cpus, meminfo="Node 0 MemTotal: 8388608 kB")
    assert [cores_of(machine, socket=kind) for kind in ("package", "numa_node", "l3cache")] == ["0-7", "4-7", None]
    assert "Sockets=4 CoresPerSocket=4" in files({"n": machine}, socket="numa_node")["rackwise-nodes.conf"]


def short_of_a_gpu():
    machine = Machine()
    add_processors(machine, XEON, "HGX H100")
    add_nvidia(machine, [Card(H100, *machine.slot(rail, 0, 0)) for rail in range(7)])
    return machine


def test_a_sick_or_missing_gpu_rewrites_nothing():
    whole = files({"n": model("h100"), "twin": model("h100")})
    hung, driverless, empty = model("h100"), model("h100"), model("cpu")
    hung.answer(NVIDIA_XML, timed_out=True)
    for part in ("/driver", "sys/module/nvidia"):
        remove(driverless, part)
    for sick in (hung, driverless, empty, short_of_a_gpu(), None):
        assert files({"n": sick, "twin": model("h100")}, whole) == whole


def test_lost_partitions_memory_and_adapters_rewrite_nothing():
    rebooted, short, forgetful, unloaded = model("h100_mig"), model("mi300x_cpx"), model("cpu"), model("cpu")
    call = rebooted.calls[NVIDIA_XML]
    call["stdout"] = re.sub("<mig_device>.*</mig_device>", "None", call["stdout"])
    remove(short, "topology/nodes/12/")
    forgetful.put("sys/devices/system/node/node1", meminfo=f"Node 1 MemTotal: {2**28} kB")
    remove(unloaded, "infiniband")
    for name, sick in (("h100_mig", rebooted), ("mi300x_cpx", short), ("cpu", forgetful), ("cpu", unloaded)):
        whole = files({"n": model(name)})
        assert files({"n": sick}, whole) == whole
        assert files({"n": sick}, whole, accepted="n") != whole
    assert "renderD[128-138,140-159]" in files({"n": short})["gres.conf"]


def test_under_mig_a_type_is_part_of_the_detected_name():
    for chosen, whole in (("h100", "h100"), ("big", "nvidia_h100_80gb_hbm3")):
        line = files({"n": model("h100_mig")}, slurm_gpu_type=chosen)["rackwise-nodes.conf"]
        assert f"Gres=gpu:{whole}:6,gpu:nvidia_h100_80gb_hbm3_1g.10gb:14 " in line


def test_a_removal_counts_once_it_is_accepted_or_declared():
    whole = files({"n": model("h100")})
    assert "hbm3:7 " in files({"n": short_of_a_gpu()}, whole, accepted="n")["rackwise-nodes.conf"]
    assert "hbm3:7 " in files({"n": short_of_a_gpu()}, whole, expect={"gpu": {"count": 7}})["rackwise-nodes.conf"]
    assert "hbm3:8 " in files({"n": short_of_a_gpu()}, expect={"gpu": {"count": 8}})["rackwise-nodes.conf"]
    assert files({"n": model("h100")}, files({"n": model("h100_mig")})) == whole


@pytest.mark.parametrize(
    "variables", [{"slurm_features": ["a b"]}, {"slurm_gpu_type": "a:b"}, {"slurm_node_options": {"Weight": "1 X=y"}}]
)
def test_a_sites_text_cannot_break_a_line(variables):
    with pytest.raises(RackwiseError, match=f"rackwise_{next(iter(variables))}"):
        files({}, **variables)


def with_cards(*cards):
    machine = Machine()
    add_processors(machine, XEON, "server")
    add_nvidia(machine, [Card(product, *machine.slot(n, 0, 0), 0, mig) for n, (product, mig) in enumerate(cards)])
    return machine


def planned(machine, by_size=False, **variables):
    choices = read_node_choices(Variables({f"rackwise_{name}": value for name, value in variables.items()}.get))
    host = SlurmHost("n", read(machine).facts, choices)
    return plan_node_files([host], Variables({}.get), {}, names_mig_by_size=by_size)


@pytest.mark.parametrize("profile", ["1g.10gb+me", "1g.24gb+me.all", "2g.48gb+gfx", "1g.24gb-me", "1c.3g.40gb"])
def test_a_mig_type_has_the_profile_as_the_driver_spells_it(profile):
    """As Slurm's gpu_nvml.c does."""
    fields = planned(with_cards((H100, [profile]))).nodes["n"].fields
    assert fields["Gres"] == f"gpu:nvidia_h100_80gb_hbm3_{profile}:1"


def test_an_old_slurm_names_a_mig_device_by_its_slices_and_rounded_memory():
    machine = with_cards((H100, ["1g.10gb+me", "1g.10gb", "4g.40gb"]))  # of 9984, 9984 and 39936 MiB
    gres = planned(machine, by_size=True).nodes["n"].fields["Gres"]
    assert gres == "gpu:nvidia_h100_80gb_hbm3_1g.10gb:2,gpu:nvidia_h100_80gb_hbm3_4g.39gb:1"


@pytest.mark.parametrize(("mig", "kind"), [(None, "a_b_2"), (["7g.80gb"], "a/b+_2")])
def test_a_products_signs_are_kept_only_where_slurm_detects_the_gpus(mig, kind):
    """Elsewhere the type is ours to choose, and sites' jobs already ask for it."""
    product = H100._replace(name="A/B+ 2")
    fields = planned(with_cards((product, None), (product, mig))).nodes["n"].fields
    assert (fields["Gres"].split(":")[1], fields["Features"].split(",")[-1]) == (kind, "a_b_2")


def test_under_mig_a_chosen_type_may_have_capitals_and_one_that_cannot_match_is_reported():
    matching, other = (planned(model("h100_mig"), slurm_gpu_type=chosen) for chosen in ("H100", "big"))
    assert ("gpu:H100:6" in matching.nodes["n"].fields["Gres"], matching.notes) == (True, [])
    assert "rackwise_slurm_gpu_type is not used" in other.notes[0]
