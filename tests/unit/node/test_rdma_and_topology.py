import json

import pytest
from support.node import NFD, OURS, folder_of, model, read

from examples.simulated_fleet.adapters import add_connectx, add_rdma_device
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.nvidia import H100, Card, add_nvidia


def kinds(machine):
    return {device.name: device.kind for device in read(machine).facts.rdma.devices}


def test_rails_outweigh_the_storage_adapter():
    reading = read(model("h100"))
    assert reading.labels(f"{OURS}rdma.") == {"active-ports": "9", "link-layer": "InfiniBand", "rate-gbps": "400"}
    assert reading.labels(f"{NFD}rdma.") == {"capable": "true", "available": "true"}
    rail = reading.facts.rdma.devices[0]
    assert (rail.firmware, rail.ports[0].guid) == ("28.41.1000", rail.node_guid)


def test_the_rate_of_a_port_that_is_down_does_not_count():
    machine = Machine()
    machine.put(add_connectx(machine, "mlx5_0", "0000:10:00.0") + "/ports/1", state="1: DOWN")
    machine.put(add_connectx(machine, "mlx5_1", "0000:11:00.0") + "/ports/1", rate="2.5 Gb/sec (1X SDR)")
    assert read(machine).labels(f"{OURS}rdma.") == {"active-ports": "1", "link-layer": "InfiniBand", "rate-gbps": "2.5"}


def test_a_port_of_unknown_state_leaves_the_count_unknown():
    machine = model("gb200")
    machine.put(machine.links["sys/class/infiniband/mlx5_1"] + "/ports/1", state="??")
    facts, warnings = read(machine)
    assert (facts.rdma.ports, facts.rdma.active_ports) == (4, None)
    assert ["mlx5_1/ports/1/state: garbled" in warning for warning in warnings] == [True]


def test_virtual_functions_bonds_and_management_devices_are_told_apart():
    machine = Machine()
    add_connectx(machine, "mlx5_0", "0000:10:00.0")
    for index, function in enumerate(machine.virtual_functions("0000:10:00.0", "101e", 2)):
        add_rdma_device(machine, f"mlx5_{index + 1}", function, "InfiniBand", 400)
    add_rdma_device(machine, "smi0", folder_of(machine, "0000:10:00.0"), "InfiniBand", 400)
    add_connectx(machine, "mlx5_bond_0", "0000:20:00.0", ethernet=True)
    add_rdma_device(machine, "soft0", "sys/devices/virtual", "Ethernet", 10)
    bridge = machine.function("0000:30:00.0", "15b3", "1021", "020700")
    add_rdma_device(machine, "mlx5_9", bridge, "InfiniBand", 100)
    machine.put(bridge, vpd="\x82 SMDL=SW_MNG")
    assert kinds(machine) == {
        "mlx5_0": "physical",
        "mlx5_1": "vf",
        "mlx5_2": "vf",
        "mlx5_9": "management",
        "mlx5_bond_0": "bond",
        "smi0": "management",
        "soft0": "software",
    }
    rdma = read(machine).facts.rdma
    assert (rdma.adapters, rdma.active_ports, rdma.virtual_functions) == (2, 2, 2)


def test_a_guests_virtual_functions_are_its_adapters():
    machine = Machine()
    add_rdma_device(machine, "mlx5_0", machine.function("0101:00:00.0", "15b3", "101c", "020700"), "InfiniBand", 200)
    assert kinds(machine) == {"mlx5_0": "vf"}
    assert read(machine).facts.rdma.active_ports == 1


def test_representors_are_not_ports():
    machine = Machine()
    function = machine.function("0000:10:00.0", "15b3", "1021", "020000")
    add_rdma_device(machine, "mlx5_0", function, "Ethernet", 400, ports=72)
    machine.put(f"{function}/net/rep0", phys_port_name="pf0vf0")
    rdma = read(machine).facts.rdma
    assert (rdma.ports, rdma.devices[0].representors) == (1, 71)
    assert [netdev.name for netdev in rdma.devices[0].ports[0].netdevs] == ["en-mlx5_0"]


@pytest.mark.parametrize(("vendor", "device_id"), [("1d0f", "efa1"), ("14e4", "1760")])
def test_any_vendor_is_capable(vendor, device_id):
    machine = Machine()
    add_rdma_device(machine, "rdma0", machine.function("0000:10:00.0", vendor, device_id, "020000"), "Unknown", 100)
    assert read(machine).labels(f"{NFD}rdma.")["capable"] == "true"


def test_a_mellanox_bridge_is_not_rdma_hardware():
    machine = Machine()
    machine.function("0000:10:00.0", "15b3", "197c", "060400")
    assert read(machine).labels(f"{NFD}rdma.") == {}


def test_addresses_come_from_ip_and_else_from_the_gids():
    machine = Machine()
    port = add_connectx(machine, "rdma0", "0000:10:00.0", ethernet=True) + "/ports/1"
    machine.put(f"{port}/gid_attrs/ndevs", **{"0": "bond0", "3": "bond0"})
    machine.put(f"{port}/gids", **{"3": "0000:0000:0000:0000:0000:ffff:c000:0207"})
    machine.put("sys/class/net/bond0/bonding", mode="802.3ad 4")

    def addresses():
        return {netdev.name: netdev.addresses for netdev in read(machine).facts.rdma.devices[0].ports[0].netdevs}

    assert addresses() == {"bond0": ("192.0.2.7",), "en-rdma0": None}
    assert kinds(machine) == {"rdma0": "bond"}
    listed = [
        {"local": "192.0.2.7", "prefixlen": 26, "scope": "global"},
        {"local": "fe80::1", "prefixlen": 64, "scope": "link"},
        {"local": "2001:db8::1", "prefixlen": 64, "scope": "global", "temporary": True},
    ]
    machine.answer(("ip", "-json", "address", "show"), json.dumps([{"ifname": "bond0", "addr_info": listed}]))
    assert addresses()["bond0"] == ("192.0.2.7/26",)


SWITCH = ["pci0000:10", "0000:10:01.0", "0000:11:00.0"]


@pytest.mark.parametrize(
    ("above", "numa_node", "expected"),
    [
        ([*SWITCH, "0000:12:01.0"], 0, "PIX"),
        ([*SWITCH, "0000:12:01.0", "0000:14:00.0", "0000:15:00.0"], 0, "PXB"),
        (["pci0000:10", "0000:10:02.0"], 0, "PHB"),
        (["pci0000:40", "0000:40:01.0"], 0, "NODE"),
        (["pci0000:40", "0000:40:01.0"], 1, "SYS"),
        (["pci0000:40", "0000:40:01.0"], -1, None),
    ],
)
def test_affinity_classes(above, numa_node, expected):
    machine = Machine()
    add_nvidia(machine, [Card(H100, "0000:13:00.0", [*SWITCH, "0000:12:00.0"])])
    add_connectx(machine, "mlx5_0", "0000:50:00.0", above, numa_node)
    reading = read(machine)
    assert reading.facts.topology.affinity == {"0000:13:00.0": {"0000:50:00.0": expected}}
    assert reading.labels(OURS).get("gpu-nic-affinity") == expected


def test_the_affinity_label_holds_for_every_gpu():
    machine = model("h100")
    assert read(machine).labels(OURS)["gpu-nic-affinity"] == "PIX"
    machine.function("0000:e0:00.0", "10de", "2330", "030200")
    assert read(machine).labels(OURS)["gpu-nic-affinity"] == "NODE"


def test_nfd_pci_labels():
    machine = model("h100")
    machine.virtual_functions("0000:13:00.0", "2330", 0)
    assert read(machine).labels(f"{NFD}pci-") == {
        "0300_1a03.present": "true",
        "0302_10de.present": "true",
        "0302_10de.sriov.capable": "true",
    }


def test_subfunctions_are_no_adapters_and_an_accelerators_many_ports_are_real():
    machine = Machine()
    add_connectx(machine, "mlx5_0", "0000:10:00.0")
    add_rdma_device(machine, "mlx5_1", folder_of(machine, "0000:10:00.0") + "/mlx5_core.sf.2", "InfiniBand", 400)
    add_rdma_device(machine, "hbl_0", machine.function("0000:20:00.0", "1da3", "1020", "120000"), "Ethernet", 100, 24)
    assert (kinds(machine)["mlx5_1"], read(machine).facts.rdma.active_ports) == ("vf", 1 + 24)


def test_software_iwarp_under_any_name_is_no_adapter():
    machine = Machine()
    device = add_rdma_device(machine, "iw0", machine.function("0000:10:00.0", "8086", "1521", "020000"), "Ethernet", 10)
    machine.put(device, node_desc="Software iWARP stack")
    assert kinds(machine) == {"iw0": "software"}


@pytest.mark.parametrize(
    ("name", "state", "adapters"), [("mana_0", "4: ACTIVE", 1), ("manae_0", "4: ACTIVE", 0), ("mana_0", "0: NOP", 0)]
)
def test_manas_device_for_raw_ethernet_is_no_adapter(name, state, adapters):
    machine = Machine()
    device = add_rdma_device(machine, name, machine.function("7870:00:00.0", "1414", "00ba", "020000"), "Ethernet", 100)
    machine.put(f"{device}/ports/1", state=state)
    assert read(machine).facts.rdma.adapters == adapters


def test_eight_rails_outweigh_four_front_end_ports_of_twice_their_rate():
    machine = Machine()
    for number, rate in enumerate([200] * 8 + [400] * 4):
        function = machine.function(f"0000:{0x10 + number:02x}:00.0", "15b3", "1025", "020000")
        add_rdma_device(machine, f"mlx5_{number}", function, "Ethernet", rate)
    assert read(machine).labels(OURS)["rdma.rate-gbps"] == "200"
