import csv
import json
import re
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma import link
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.topology import affinity
from support.checks import judge
from support.node import NFD, OURS, read, read_root

from examples.simulated_fleet.machine import Machine


def ports(device):
    return [(port.state, port.rate_gbps, port.link_layer) for port in device.ports]


def test_xeon_with_an_adapter_and_a_coprocessor(unpack):
    facts, warnings = read_root(unpack("sysfs/32em64t-2n8c+dax+nvme+mic+dimms.tar.bz2"))
    assert "E5-2680" in facts.cpu.model_name
    assert ([node.id for node in facts.cpu.numa_nodes], facts.topology.pci_functions) == ([0, 1], 137)
    (adapter,) = facts.rdma.devices
    assert (adapter.name, adapter.address, adapter.numa_node) == ("mlx4_0", "0000:82:00.0", 1)
    assert ports(adapter) == [("ACTIVE", 56, "InfiniBand")]
    assert [netdev.name for netdev in adapter.ports[0].netdevs] == ["ib0"]
    assert facts.topology.affinity["0000:83:00.0"]["0000:82:00.0"] == "PHB"
    assert facts.gpu.on_bus == 0
    assert ["scif0" in warning for warning in warnings] == [True]


def test_vector_cards_on_two_switches(unpack):
    reading = read_root(unpack("sysfs/32intel64-2p8co2t+8ve.tar.bz2"))
    facts = reading.facts
    assert (facts.cpu.family, facts.cpu.model, facts.cpu.numa_nodes_with_cpus) == (6, 85, 2)
    to_adapter = {card[5:7]: nics["0000:1a:00.0"] for card, nics in facts.topology.affinity.items()}
    assert to_adapter == dict.fromkeys(["1b", "1c", "1d", "1e"], "PIX") | dict.fromkeys(
        ["3d", "3f", "40", "41"], "NODE"
    )
    labels = reading.labels(NFD)
    assert (labels["pci-0b40_1bcf.present"], labels["rdma.capable"], facts.rdma.adapters) == ("true", "true", 0)


def test_power9_with_gpu_memory_nodes(unpack):
    facts = read_root(unpack("sysfs/nvidiagpunumanodes.tar.bz2")).facts
    assert facts.cpu.microarchitecture == "power9"
    assert [node.id for node in facts.cpu.numa_nodes if node.cpus] == [0, 8]
    assert [node.id for node in facts.cpu.numa_nodes if node.cpus == ""] == list(range(250, 256))
    assert facts.gpu.on_bus == 6


def test_two_kinds_of_arm_core_and_no_pci_tree(unpack):
    facts = read_root(unpack("sysfs/nvidia-dgx-gb10.tar.bz2")).facts
    assert (facts.cpu.machine.product, facts.cpu.cores) == ("NVIDIA_DGX_Spark", 20)
    assert [(kind.name, kind.threads) for kind in facts.cpu.core_types] == [("Cortex-A725", 10), ("Cortex-X925", 10)]
    assert facts.gpu.on_bus is None


def test_guest_with_a_wide_pci_domain(unpack):
    facts = read_root(unpack("sysfs/2pa-pcidomain32bits.tar.bz2")).facts
    assert (facts.cpu.hypervisor, facts.topology.pci_functions, facts.gpu.on_bus, facts.npu.on_bus) == ("kvm", 9, 0, 0)
    assert {device.numa_node for device in facts.topology.devices} == {None}


def test_a_machine_without_numa_node_zero(unpack):
    reading = read_root(unpack("sysfs/offline-cpu0-node0.tar.bz2"))
    assert "E5-2680 v3" in reading.facts.cpu.model_name
    assert [node.id for node in reading.facts.cpu.numa_nodes] == [1]
    assert "memory-numa" not in reading.labels(NFD)


@pytest.mark.parametrize("name", ["32em64t-2n8c+dax+nvme+mic+dimms", "32intel64-2p8co2t+8ve", "nvidiagpunumanodes"])
def test_cpu_layout_agrees_with_lscpu(unpack, name):
    root = unpack(f"sysfs/{name}.tar.bz2")
    output = subprocess.check_output(["lscpu", "--sysroot", root, "--parse=CPU,CORE,SOCKET"], text=True)
    columns = zip(*(line.split(",") for line in output.splitlines() if line[0] != "#"), strict=True)
    cpu = read_root(root).facts.cpu
    assert [cpu.threads, cpu.cores, cpu.sockets] == [len(set(column)) for column in columns]
    caches = json.loads(subprocess.check_output(["lscpu", "--sysroot", root, "--caches", "--bytes", "--json"]))[
        "caches"
    ]
    assert [each.size_kib * each.instances * 1024 for each in cpu.caches] == [int(each["all-size"]) for each in caches]


def test_h100_rails_and_a_bond(unpack):
    reading = read_root(unpack("sysfs/infiniband-h100.tar.gz"))
    found = {device.name: (device.kind, *ports(device)) for device in reading.facts.rdma.devices}
    rails = {f"mlx5_{number}": ("physical", ("ACTIVE", 400, "InfiniBand")) for number in (0, 1, 4, 5, 6, 7, 8, 9)}
    assert found == {**rails, "mlx5_bond_0": ("bond", ("ACTIVE", 200, "Ethernet"))}
    assert reading.labels(f"{OURS}rdma.") == {"active-ports": "9", "link-layer": "InfiniBand", "rate-gbps": "400"}


def test_omni_path_and_a_two_port_adapter(unpack):
    devices = read_root(unpack("sysfs/infiniband-procfs.tar.gz")).facts.rdma.devices
    rates = {device.name: [port.rate_gbps for port in device.ports] for device in devices}
    assert rates == {"hfi1_0": [100], "mlx4_0": [40, 40], "mlx5_0": [25]}
    assert devices[0].hca_type is None


def gb300_tray(folder):
    with (folder / "rdma.tsv").open() as file:
        adapters = list(csv.DictReader(file, delimiter="\t"))
    paths = {row["devpath"].split("/")[-1]: row["devpath"].split("/")[3:-1] for row in adapters}
    machine = Machine()
    for line in (folder / "pci-all-functions.txt").read_text().splitlines():
        address, *rest = line.split()
        seen = dict(field.split("=") for field in rest)
        ids = (seen[name][2:] for name in ("vendor", "device", "class"))
        above = paths.get(address, [seen["root"]])
        machine.function(address, *ids, above=above, numa_node=seen["numa"], driver=seen["driver"])
    for row in adapters:
        device = f"{row['devpath'][1:]}/infiniband/{row['name']}"
        machine.link(f"sys/class/infiniband/{row['name']}", device)
        machine.put(f"{device}/ports/1", **{name: row[name] for name in ("state", "phys_state", "rate", "link_layer")})
    return machine


def test_gb300_tray_gives_nvidias_own_affinity_matrix(samples):
    folder = samples / "sysfs/gb300-tray"
    reading = read(gb300_tray(folder))
    facts = reading.facts
    placed = {device.address: device for device in facts.topology.devices}
    named = {f"GPU{index}": placed[gpu.address] for index, gpu in enumerate(facts.gpu.devices)}
    named |= {device.name.replace("mlx5_", "NIC"): placed[device.address] for device in facts.rdma.devices}
    header, *rows = (line.split("\t") for line in (folder / "smi-topo-m.txt").read_text().split("\n\n")[0].splitlines())
    compared = 0
    for row in rows:
        for column, expected in zip(header[1:11], row[1:11], strict=True):
            if column.startswith("NIC") and column != row[0]:
                one, other = named[row[0]], named[column]
                ours = (
                    facts.topology.affinity[one.address][other.address] if one.kind == "gpu" else affinity(one, other)
                )
                assert ours == expected, (row[0], column)
                compared += 1
    assert compared == 4 * 6 + 6 * 5
    rates = Counter(port[1:] for device in facts.rdma.devices for port in ports(device))
    assert rates == {(800, "InfiniBand"): 4, (400, "Ethernet"): 2}
    labels = reading.labels(OURS)
    assert (labels["gpu.on-bus"], labels["gpu-nic-affinity"], labels["rdma.rate-gbps"]) == ("4", "NODE", "800")


@pytest.mark.parametrize("rdma", [{}, {"ports": 4}, {"rate_gbps": 800}, {"devices": ["0000:03:00.0", "mlx5_1"]}])
def test_gb300_tray_has_its_links_up(samples, rdma):
    assert judge(link.CHECK, gb300_tray(samples / "sysfs/gb300-tray"), {"rdma": rdma}).status == "pass"


@pytest.mark.parametrize(("name", "gpus", "nvswitches", "nics"), [("a100x8-vm", 8, 6, 9), ("a10", 1, 0, 1)])
def test_lspci_listings(samples, name, gpus, nvswitches, nics):
    machine = Machine()
    pattern = r"(?m)^(\S+) .*?\[(\w{4})\]: .*\[(\w{4}):(\w{4})\]"
    for address, pci_class, vendor, device in re.findall(pattern, (samples / f"sysfs/lspci/{name}.txt").read_text()):
        machine.function(address if len(address) > 7 else f"0000:{address}", vendor, device, f"{pci_class}00")
    facts = read(machine).facts
    assert (facts.gpu.on_bus, facts.gpu.usable, facts.gpu.nvswitches) == (gpus, 0, nvswitches)
    assert sum(device.rdma for device in facts.topology.devices) == nics


def test_gb200_bridges_are_not_gpus(samples):
    classes = {"3D": "030200", "VGA": "030000", "PCI": "060400", "Infiniband": "020700", "Ethernet": "020000"}
    machine = Machine()
    for line in (samples / "sysfs/lspci/gb200.txt").read_text().splitlines():
        vendor = "10de" if "NVIDIA" in line else "15b3" if "Mellanox" in line else "1234"
        machine.function(line.split()[0], vendor, "0000", classes.get(line.split()[1], "088000"))
    facts = read(machine).facts
    assert (facts.gpu.on_bus, facts.gpu.nvswitches, sum(device.rdma for device in facts.topology.devices)) == (4, 0, 8)


def test_dgx2_with_nested_switches(samples):
    machine = Machine()

    def add(element, above):
        if element.get("bridge_type") == "0-1":
            above = ["pci" + re.sub(r"\[(..).*", r"\1", element.get("bridge_pci"))]
        if element.get("pci_busid"):
            pci_class, vendor, device = re.match(r"(\w+) \[(\w+):(\w+)\]", element.get("pci_type")).groups()
            machine.function(element.get("pci_busid"), vendor, device, f"{pci_class}00", above=above)
            above = [*above, element.get("pci_busid")]
        for child in element:
            add(child, above)

    xml = samples / "sysfs/nvidiaDGX2.hwloc.xml"
    add(ElementTree.parse(xml).getroot(), [])
    facts = read(machine).facts
    assert (facts.gpu.on_bus, facts.gpu.nvswitches) == (16, xml.read_text().count("[10de:1ac2] ["))
    first, *others = (device for device in facts.topology.devices if device.kind == "gpu")
    assert [affinity(first, other) for other in others[:3]] == ["PIX", "PXB", "PXB"]
