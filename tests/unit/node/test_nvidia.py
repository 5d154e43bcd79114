import itertools

import pytest
from support.node import NVIDIA_XML, OURS, folder_of, model, read, remove

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.nvidia import GB200, H100, Card, add_nvidia

CLUSTER = "11111111-2222-3333-4444-555555555555"


def with_cards(*cards, **options):
    machine = Machine()
    add_nvidia(machine, [Card(address=f"0000:{0x10 + i:02x}:00.0", **card) for i, card in enumerate(cards)], **options)
    return machine


def edit_xml(machine, old, new, count=-1):
    call = machine.calls[NVIDIA_XML]
    assert old in call["stdout"]
    call["stdout"] = call["stdout"].replace(old, new, count)
    return machine


def test_labels_of_an_eight_gpu_node():
    reading = read(model("h100"))
    assert reading.labels("nvidia.com/") == {
        "gpu.product": "NVIDIA-H100-80GB-HBM3",
        "gpu.count": "8",
        "gpu.memory": "81559",
        "gpu.family": "hopper",
        "gpu.compute.major": "9",
        "gpu.compute.minor": "0",
        "gpu.machine": "HGX-H100",
        "gpu.mode": "compute",
        "gpu.replicas": "1",
        "gpu.sharing-strategy": "none",
        "cuda.driver-version.full": "580.105.08",
        "cuda.driver-version.major": "580",
        "cuda.driver-version.minor": "105",
        "cuda.driver-version.revision": "08",
        "cuda.driver.major": "580",
        "cuda.driver.minor": "105",
        "cuda.driver.rev": "08",
        "cuda.runtime-version.full": "13.0",
        "cuda.runtime-version.major": "13",
        "cuda.runtime-version.minor": "0",
        "cuda.runtime.major": "13",
        "cuda.runtime.minor": "0",
        "mig.capable": "true",
        "mps.capable": "false",
        "vgpu.present": "false",
    }
    assert reading.labels(f"{OURS}gpu.") == {"vendor": "nvidia", "on-bus": "8", "usable": "8", "mixed": "false"}
    assert reading.facts.gpu.nvswitches == 4
    assert reading.labels(gpu_selectors=True)["nvidia.com/gpu"] == "true"


def test_index_and_minor_are_kept_apart():
    assert [(gpu.index, gpu.minor) for gpu in read(model("gb200")).facts.gpu.devices] == [
        (0, 3),
        (1, 2),
        (2, 1),
        (3, 0),
    ]


def test_a_two_part_version_keeps_its_text_and_has_an_empty_revision():
    labels = read(with_cards({"product": H100}, driver="550.120")).labels("nvidia.com/cuda.driver")
    assert [labels[f"-version.{part}"] for part in ("full", "major", "minor")] == ["550.120", "550", "120"]
    assert (labels["-version.revision"], labels[".rev"]) == ("", "")


def test_versions_under_their_newer_names():
    machine = with_cards({"product": H100}, driver="610.57.04")
    remove(machine, "sys/module")
    edit_xml(machine, "610.57.04</driver_version>", "Deprecated</driver_version><kmd_version>610.57.04</kmd_version>")
    edit_xml(machine, "13.0</cuda_version>", "13.3 [Deprecated; will be removed in CUDA 14.0]</cuda_version>")
    driver = read(machine).facts.gpu.drivers["nvidia"]
    assert (driver.version, driver.cuda_version) == ("610.57.04", "13.3")


@pytest.mark.parametrize(("capability", "family"), [("7.0", "volta"), ("7.5", "turing"), ("8.9", "ada-lovelace")])
def test_the_family_falls_back_on_the_compute_capability(capability, family):
    machine = with_cards({"product": H100._replace(architecture="N/A", capability=capability)})
    assert read(machine).labels()["nvidia.com/gpu.family"] == family


def test_the_architecture_wins_over_the_compute_capability():
    machine = with_cards({"product": H100._replace(architecture="Rubin", capability="10.7")})
    assert read(machine).labels()["nvidia.com/gpu.family"] == "rubin"


def test_a_mixed_node_has_the_same_labels_in_any_order():
    orders = set(itertools.permutations([H100, H100, GB200, GB200]))
    first, *others = (read(with_cards(*({"product": each} for each in order))).labels() for order in orders)
    assert others == [first] * 5
    assert (first["nvidia.com/gpu.count"], first[f"{OURS}gpu.on-bus"], first[f"{OURS}gpu.mixed"]) == ("2", "4", "true")


def test_counts_under_mig_are_separately_named():
    reading = read(model("h100_mig"))
    gpus = reading.facts.gpu
    assert (gpus.on_bus, gpus.unpartitioned, gpus.partitions_by_profile, gpus.logical) == (8, 6, {"1g.10gb": 14}, 20)
    assert reading.labels()["nvidia.com/gpu.count"] == "8"


def test_the_mixed_strategy_adds_each_profile():
    machine = with_cards({"product": H100, "mig": ["3g.40gb", "1g.10gb+me", "1c.2g.20gb"]}, {"product": H100})
    labels = read(machine).labels("nvidia.com/", mig_strategy="mixed")
    assert (labels["mig.strategy"], labels["gpu.count"], labels["mig-3g.40gb.count"]) == ("mixed", "2", "1")
    assert labels["mig-1g.10gb.me.product"] == "NVIDIA-H100-80GB-HBM3-MIG-1g.10gb.me"
    assert (labels["mig-1c.2g.20gb.slices.ci"], labels["mig-1c.2g.20gb.slices.gi"]) == ("1", "2")


def test_the_single_strategy_describes_the_slices():
    reading = read(with_cards(*[{"product": H100, "mig": ["1g.10gb"] * 7}] * 2))
    labels = reading.labels("nvidia.com/gpu.", mig_strategy="single")
    assert labels["product"] == "NVIDIA-H100-80GB-HBM3-MIG-1g.10gb"
    assert [labels[key] for key in ("count", "memory", "replicas", "multiprocessors")] == ["14", "9984", "1", "16"]
    assert reading.labels()["nvidia.com/gpu.replicas"] == "0"


def test_the_single_strategy_is_invalid_beside_whole_gpus():
    labels = read(model("h100_mig")).labels("nvidia.com/gpu.", mig_strategy="single")
    assert [labels[key] for key in ("product", "count", "memory")] == ["NVIDIA-H100-80GB-HBM3-MIG-INVALID", "0", "0"]
    assert (labels["replicas"], labels["sharing-strategy"]) == ("0", "")


@pytest.mark.parametrize("profiles", [[[]], [["1g.10gb"], []], [["1g.10gb", "1g.10gb+me"]], [["1g.10gb"], ["2g.20gb"]]])
def test_the_single_strategy_is_invalid_with_an_empty_gpu_or_two_profiles(profiles):
    machine = with_cards(*({"product": H100, "mig": each} for each in profiles))
    assert read(machine).labels(mig_strategy="single")["nvidia.com/gpu.product"].endswith("-MIG-INVALID")


@pytest.mark.parametrize(
    ("profile", "spelt"), [("1g.24gb+me.all", "1g.24gb.me.all"), ("2g.48gb+gfx", "2g.48gb.gfx"), ("1g.24gb-me",) * 2]
)
def test_a_profiles_attributes_are_spelt_as_in_nvidias_labels(profile, spelt):
    reading = read(with_cards({"product": H100, "mig": [profile]}))
    assert reading.labels(mig_strategy="mixed")[f"nvidia.com/mig-{spelt}.count"] == "1"
    assert reading.labels(mig_strategy="single")["nvidia.com/gpu.product"] == f"NVIDIA-H100-80GB-HBM3-MIG-{spelt}"


def test_a_domain_is_a_cluster_and_a_clique():
    one, other = (read(model("gb200", clique=number)).facts.topology.domain for number in (1, 2))
    assert one != other
    assert one.endswith(".32766")
    assert other.endswith(".32766")


def test_a_uuid_of_zeros_is_no_domain():
    topology = read(model("h100")).facts.topology
    assert (topology.domain, topology.domain_known) == (None, True)


def test_gpus_that_disagree_give_no_domain():
    facts, warnings = read(with_cards(*({"product": GB200, "cluster": CLUSTER, "clique": n} for n in (1, 2))))
    assert (facts.topology.domain, facts.topology.domain_known) == (None, False)
    assert any("disagree" in warning for warning in warnings)


def test_a_fabric_that_is_still_starting_leaves_the_domain_unknown():
    topology = read(edit_xml(model("gb200"), "Completed", "In Progress")).facts.topology
    assert (topology.domain, topology.domain_known) == (None, False)


def test_virtual_functions_are_not_gpus():
    machine = with_cards({"product": H100})
    machine.virtual_functions("0000:10:00.0", "2330", 4, driver="nvidia")
    reading = read(machine)
    assert (reading.facts.gpu.on_bus, reading.facts.gpu.usable, reading.facts.gpu.virtual_functions) == (1, 1, 4)
    assert reading.labels()["nvidia.com/gpu.count"] == "1"


def test_without_a_driver_the_bus_still_shows_the_gpus():
    machine = Machine()
    machine.function("0000:10:00.0", "10de", "ffff", "030200")
    machine.function("0000:10:00.1", "10de", "1aef", "040300")
    machine.function("0000:20:00.0", "10de", "2330", "030200", driver="vfio-pci")
    machine.answer(NVIDIA_XML, "NVIDIA-SMI has failed because it couldn't communicate with the driver", exit_code=9)
    reading = read(machine)
    assert reading.labels(f"{OURS}gpu.") == {"vendor": "nvidia", "on-bus": "2", "usable": "0", "mixed": "true"}
    assert reading.labels("nvidia.com/") == {}


def test_a_gpu_that_the_tool_does_not_list_is_not_usable():
    machine = with_cards({"product": H100})
    machine.function("0000:99:00.0", "10de", "2330", "030200", driver="nvidia")
    reading = read(machine)
    assert (reading.facts.gpu.on_bus, reading.facts.gpu.usable, reading.labels()["nvidia.com/gpu.count"]) == (2, 1, "1")


@pytest.mark.parametrize(
    ("outcome", "status", "usable"),
    [
        ({"stdout": "Failed to initialize NVML: Driver/library version mismatch", "exit_code": 18}, "failed", None),
        ({"timed_out": True}, "unresponsive", None),
        ({"stdout": "<nvidia_smi_log><gpu id="}, "garbled", None),
        ({"stdout": "<nvidia_smi_log></nvidia_smi_log>"}, "garbled", None),
        ({"stdout": "\x00\x01"}, "garbled", None),
        ({"installed": False}, "absent", 8),
    ],
)
def test_a_tool_in_trouble_leaves_the_sysfs_facts(outcome, status, usable):
    machine = model("h100")
    machine.answer(NVIDIA_XML, **outcome)
    reading = read(machine)
    gpus, labels = reading.facts.gpu, reading.labels("nvidia.com/")
    assert (gpus.on_bus, gpus.usable, gpus.partitions, gpus.drivers["nvidia"].tool) == (8, usable, None, status)
    assert (labels["gpu.product"], labels["cuda.driver-version.full"]) == ("NVIDIA-H100-80GB-HBM3", "580.105.08")
    assert not {"gpu.memory", "mig.capable", "cuda.runtime-version.full"} & labels.keys()
    assert not reading.facts.topology.domain_known
    assert ["nvidia-smi" in warning for warning in reading.warnings] == [True]


def test_a_process_name_cannot_break_the_xml():
    machine = edit_xml(model("gb200"), "</gpu>", "<processes><name>a & <b \x01</name></processes></gpu>", 1)
    assert read(machine).facts.gpu.usable == 4


@pytest.mark.parametrize("name", ["vendor", "device", "class", "numa_node"])
def test_a_garbled_pci_file_does_not_lose_the_gpu(name):
    machine = model("gb200")
    machine.put(folder_of(machine, "0008:01:00.0"), **{name: "garbage"})
    reading = read(machine)
    assert reading.labels(f"{OURS}gpu.") == {"vendor": "nvidia", "on-bus": "4", "usable": "4", "mixed": "false"}
    assert [f"0008:01:00.0/{name}: garbled" in warning for warning in reading.warnings] == [True]


def test_the_tool_is_not_run_where_it_would_load_the_driver():
    machine = model("gb200")
    for part in ("/driver", "sys/module/nvidia"):
        remove(machine, part)
    gpus = read(machine).facts.gpu
    assert (gpus.on_bus, gpus.usable, gpus.devices[0].product) == (4, 0, None)


@pytest.mark.parametrize(
    ("old", "new"), [("nvidia_smi_log", "other"), ("<mig_devices>", "<mig_devices>Insufficient Permissions")]
)
def test_unknown_slices_are_not_labelled_as_whole_gpus(old, new):
    reading = read(edit_xml(with_cards({"product": H100, "mig": ["1g.10gb"] * 7}), old, new))
    assert reading.facts.gpu.partitions is None
    assert not {"product", "count", "replicas"} & reading.labels("nvidia.com/gpu.", mig_strategy="single").keys()
