"""RoCE ports, bonds and planes, whose cables only their interfaces or a second device show."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma import (
    ip_address,
    link,
    link_flapping,
    rttcc,
    wpa_auth,
)
from support.checks import judge
from support.node import OURS, folder_of, model, read, remove

from examples.simulated_fleet.adapters import add_connectx, add_rdma_device
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.oracle import answer_ip, answer_mlxreg, answer_wpa_cli
from examples.simulated_fleet.roce import (
    NO_LINK,
    add_bond,
    add_interface,
    add_roce,
    add_switchdev_rail,
    disable,
    pull_cable,
)

RAILS = [f"rdma_rail{rail}" for rail in range(4)]
SHAPE = {"shape": "BM.GPU.GB300.4"}
ACTIVE_BACKUP, LACP = "active-backup 1", "802.3ad 4"


def rdma(**declared):
    return {"rdma": declared}


def outcome(machine, expect=None, check=link.CHECK):
    verdict = judge(check, machine, expect)
    return verdict.status, *(entity.name for entity in verdict.entities)


def port_of(machine, name, number=1):
    return f"{machine.links[f'sys/class/infiniband/{name}']}/ports/{number}"


def interface(machine, name):
    return machine.links[f"sys/class/net/{name}"]


def tray(*dead):
    machine = model("switchdev_tray")
    remove(machine, "/counters/")  # thousands of files
    for name in dead:
        pull_cable(machine, name)
    return machine


def test_a_switchdev_rail_is_one_active_port_with_its_planes():
    reading = read(tray())
    facts = reading.facts.rdma
    assert (facts.adapters, facts.ports, facts.active_ports, facts.virtual_functions) == (6, 6, 5, 4)
    (port,) = next(device for device in facts.devices if device.name == "rdma_rail0").ports
    planes = [f"rdma_p{plane}_rail0" for plane in range(4)]
    assert [each.name for each in port.members] == [each.name for each in port.netdevs] == planes
    assert reading.labels(f"{OURS}rdma.") == {"active-ports": "5", "link-layer": "Ethernet", "rate-gbps": "200"}
    assert reading.warnings == []


@pytest.mark.parametrize(
    ("expect", "dead_plane", "dead_rail"),
    [
        (None, "warn", "warn"),
        (rdma(ports=4), "warn", "fault"),
        (rdma(ports=4, rate_gbps=200), "warn", "fault"),
        (rdma(ports=4, rate_gbps=800), "fault", "fault"),
        (rdma(rate_gbps=800), "fault", "warn"),
        (rdma(devices=RAILS), "warn", "fault"),
        (SHAPE, "warn", "fault"),
    ],
)
def test_a_switchdev_tray_passes_until_a_plane_or_a_rail_dies(expect, dead_plane, dead_rail):
    assert outcome(tray(), expect) == ("pass",)
    assert outcome(tray("rdma_p2_rail1"), expect) == (dead_plane, "rdma_rail1")
    assert outcome(tray(*(f"rdma_p{plane}_rail1" for plane in range(4))), expect) == (dead_rail, "rdma_rail1")


@pytest.mark.parametrize("expect", [rdma(ports=4), rdma(ports=4, rate_gbps=200)])
def test_the_front_end_does_not_replace_a_rail_that_vanished(expect):
    machine = tray()
    remove(machine, "infiniband/rdma_rail1")
    assert judge(link.CHECK, machine, expect)[:2] == ("fault", "found 3 of the 4 fabric ports expected")


@pytest.mark.parametrize(
    ("missing", "rate"), [(["/speed"], 200), (["/ports/2/", "/ports/18/"], 200), (["/speed", "/ports/2/rate"], None)]
)
def test_a_switchdev_rail_never_takes_the_rate_of_a_disabled_port(missing, rate):
    machine = Machine()
    add_switchdev_rail(machine, 0, "0001", 0)
    machine.put(port_of(machine, "rdma_rail0"), rate="40 Gb/sec (4X QDR)")
    for each in missing:
        remove(machine, each)
    assert read(machine).facts.rdma.devices[0].ports[0].rate_gbps == rate
    assert outcome(machine, rdma(ports=1, rate_gbps=800))[0] == ("pass" if rate else "unknown")


def test_a_shape_with_planes_still_has_all_its_rails():
    machine = tray()
    remove(machine, "infiniband/rdma_rail3")
    assert outcome(machine, SHAPE) == ("fault", "rdma_rail3")


def test_a_shape_with_planes_is_known_before_its_rails_are_renamed():
    machine = tray()
    for rail, name in enumerate(RAILS):
        machine.link(f"sys/class/infiniband/mlx5_bond_{rail}", machine.links.pop(f"sys/class/infiniband/{name}"))
    assert outcome(machine, SHAPE) == ("pass",)


def test_on_a_shape_with_planes_each_plane_is_authenticated():
    machine = tray()
    for rail in range(4):
        answer_mlxreg(machine, f"rdma_rail{rail}")
        for plane in range(4):
            answer_wpa_cli(machine, f"rdma_p{plane}_rail{rail}")
    assert [outcome(machine, SHAPE, each.CHECK) for each in (wpa_auth, rttcc)] == [("pass",)] * 2
    answer_wpa_cli(machine, "rdma_p3_rail2", "HELD")
    assert outcome(machine, SHAPE, wpa_auth.CHECK) == ("fault", "rdma_rail2")


def test_a_plane_that_flaps_is_its_rails():
    machine = tray()
    for number, state in enumerate(["down", "up"] * 3):
        line = f"mlx5_core 0002:03:00.2 rdma_p2_rail1: Link {state}"
        machine.files["dev/kmsg"] += f"6,{number + 2},{85_000 + 100 * number}000000,-;{line}\n"
    assert outcome(machine, rdma(ports=4), link_flapping.CHECK) == ("fault", "rdma_rail1")


def test_an_active_representor_is_no_evidence_of_an_uplink():
    machine = Machine()
    add_switchdev_rail(machine, 0, "0001", 0)
    remove(machine, "/carrier")
    remove(machine, "/operstate")
    assert outcome(machine, rdma(ports=1)) == ("unknown", "rdma_rail0")


@pytest.mark.parametrize(("ports", "sign"), [(2, "mlx5_core.rdma-rep.0"), (255, "net/pf0hpf")])
def test_each_port_of_a_card_in_switchdev_mode_may_keep_its_own_device(ports, sign):
    """As on a BlueField's own processor."""
    machine = Machine()
    for number in range(2):
        function = machine.function(f"0000:03:00.{number}", "15b3", "a2dc", "020000", driver="mlx5_core")
        device = add_rdma_device(machine, f"mlx5_{number}", function, "Ethernet", 200, ports, interface=f"p{number}")
        add_interface(machine, function, f"p{number}", 200, phys_port_name=f"p{number}")
        machine.put(f"{function}/{sign}", phys_port_name="c1pf0")
        machine.put(f"{device}/ports/1", **NO_LINK)
    assert outcome(machine, rdma(ports=2, rate_gbps=200)) == ("pass",)
    pull_cable(machine, "p1")
    assert outcome(machine, rdma(ports=2)) == ("fault", "mlx5_1")


def test_a_switchdev_rail_has_its_addresses_on_virtual_functions():
    machine, declared = tray(), rdma(ports=4, addresses=True)
    assert outcome(machine, declared, ip_address.CHECK) == ("skipped",)
    answer_ip(machine, {f"rdma_vf_rail{rail}": f"192.0.2.{rail + 1}" for rail in range(4)})
    assert outcome(machine, declared, ip_address.CHECK) == ("pass",)


def roce_rails(vendor="15b3", driver="mlx5_core", count=8):
    machine = Machine()
    for rail in range(count):
        function = machine.function(f"0000:{0x10 + rail:02x}:00.0", vendor, "1021", "020000", driver=driver)
        add_roce(machine, f"roce{rail}", function, f"eth{rail}", 400)
    return machine


@pytest.mark.parametrize("expect", [None, rdma(rate_gbps=400), rdma(ports=7)])
@pytest.mark.parametrize(("change", "expected"), [(pull_cable, ("warn", "roce3")), (disable, ("pass",))])
def test_the_interface_tells_a_dead_cable_from_a_port_that_is_off(expect, change, expected):
    machine = roce_rails()
    machine.put(port_of(machine, "roce3"), **NO_LINK)
    change(machine, "eth3")
    assert outcome(machine, expect) == expected
    remove(machine, "/carrier")
    assert outcome(machine, expect) == expected


DEAD = ("warn", "NIC roce3 0000:13:00.0: is DOWN (Disabled)")
OFF = ("pass", "All RDMA links are up")


@pytest.mark.parametrize("expect", [None, rdma(rate_gbps=400), rdma(ports=7)])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"flags": "0x1003", "carrier": 1}, DEAD),
        ({"operstate": "down", "carrier": 0}, DEAD),
        *(({"operstate": state}, DEAD) for state in ("up", "lowerlayerdown", "dormant")),
        ({"flags": "0x1002"}, OFF),
        ({"operstate": "down"}, OFF),
        ({}, ("pass", "RDMA links are up, except for 1 that may be turned off or dead")),
    ],
)
def test_a_disabled_port_is_off_only_if_its_interface_says_so(expect, files, expected):
    machine = roce_rails()
    machine.put(port_of(machine, "roce3"), **NO_LINK)
    for name in ("flags", "carrier", "operstate"):
        remove(machine, f"eth3/{name}")
    machine.put(interface(machine, "eth3"), **files)
    verdict = judge(link.CHECK, machine, expect)
    assert (verdict.status, verdict.message.removesuffix(", and may be a rail")) == expected


@pytest.mark.parametrize(
    ("vendor", "driver", "said", "gbps"),
    [
        ("14e4", "bnxt_en", "100 Gb/sec (4X EDR)", 400),  # older kernels name nothing faster
        ("1dd8", "ionic", "10 Gb/sec (4X SDR)", 800),  # nor any kernel a lane of 200
        ("8086", "i40e", "2.5 Gb/sec (1X SDR)", 1),
        ("15b3", "mlx5_core", "40 Gb/sec (4X QDR)", 800),
    ],
)
def test_a_speed_that_the_kernel_has_no_name_for_comes_from_the_interface(vendor, driver, said, gbps):
    machine = roce_rails(vendor, driver, 1)
    machine.put(port_of(machine, "roce0"), rate=said)
    machine.put(interface(machine, "eth0"), speed=gbps * 1000)
    assert read(machine).labels(OURS)["rdma.rate-gbps"] == str(gbps)
    assert outcome(machine, rdma(ports=1, rate_gbps=gbps)) == ("pass",)


def bonds(mode, count=2):
    machine = Machine()
    for number in range(count):
        add_bond(machine, number, f"0000:1{number}:00.0", (), 0, mode)
    return machine


@pytest.mark.parametrize(("member", "said"), [("ens0f1", 200), ("ens0f0", 40), ("ens0f1", 400)])
@pytest.mark.parametrize(
    ("mode", "expect", "status"),
    [
        (LACP, None, "warn"),
        (LACP, rdma(devices=["mlx5_bond_0", "mlx5_bond_1"]), "warn"),
        (LACP, rdma(ports=2, rate_gbps=200), "warn"),
        (LACP, rdma(ports=2, rate_gbps=400), "fault"),
        (LACP, rdma(rate_gbps=400), "fault"),
        (ACTIVE_BACKUP, rdma(ports=2, rate_gbps=200), "warn"),
    ],
)
def test_a_bond_that_lost_a_member_faults_only_below_the_declared_rate(mode, expect, status, member, said):
    machine = bonds(mode)
    assert outcome(machine, expect) == ("pass",)
    pull_cable(machine, member)
    machine.put(port_of(machine, "mlx5_bond_0"), rate=f"{said} Gb/sec (4X)")
    assert outcome(machine, expect) == (status, "mlx5_bond_0")


def test_a_backup_adds_nothing_to_the_rate():
    assert outcome(bonds(ACTIVE_BACKUP, 1), rdma(ports=1, rate_gbps=400)) == ("fault", "mlx5_bond_0")


def test_a_member_that_the_switch_does_not_aggregate():
    machine = bonds(LACP, 1)
    machine.put(f"{interface(machine, 'ens0f1')}/bonding_slave", state="backup")
    assert judge(link.CHECK, machine)[:2] == (
        "warn",
        "NIC mlx5_bond_0 0000:10:00.0: its link ens0f1 is left out by LACP",
    )


@pytest.mark.parametrize("missing", ["gid_attrs", "/master", "sys/devices/virtual", "bonding_slave", "/speed"])
def test_a_bonds_members_are_found_in_whatever_way_is_left(missing):
    machine = bonds(LACP, 1)
    pull_cable(machine, "ens0f1")
    remove(machine, missing)
    assert outcome(machine, rdma(ports=1, rate_gbps=200)) == ("warn", "mlx5_bond_0")


def test_a_member_that_cannot_be_read_is_unknown():
    machine = bonds(LACP, 1)
    remove(machine, "net/ens0f1/")
    assert outcome(machine, rdma(ports=1, rate_gbps=400)) == ("unknown", "mlx5_bond_0")


def test_in_a_bond_that_is_not_offloaded_each_member_is_a_port():
    machine = bonds(LACP, 1)
    add_rdma_device(machine, "mlx5_1", folder_of(machine, "0000:10:00.1"), "Ethernet", 200, interface="ens0f1")
    assert [device.ports[0].total_gbps for device in read(machine).facts.rdma.devices] == [200, 200]


def test_a_bond_over_infiniband_holds_the_addresses():
    machine = model("cpu")
    answer_ip(machine, {"ib-mlx5_0": "", "bond0": "192.0.2.1"})
    assert outcome(machine, rdma(addresses=True), ip_address.CHECK) == ("fault", "mlx5_0")
    machine.put("sys/class/net/bond0/bonding", mode=ACTIVE_BACKUP)
    machine.link(f"{folder_of(machine, '0000:0b:00.0')}/net/ib-mlx5_0/master", "sys/class/net/bond0")
    assert outcome(machine, rdma(addresses=True), ip_address.CHECK) == ("skipped",)


@pytest.mark.parametrize("name", ["smi0", "planes"])
def test_infiniband_planes_belong_to_their_port(name):
    machine = Machine()
    machine.put(add_connectx(machine, "mlx5_0", "0000:03:00.0") + "/ports/1", rate="800 Gb/sec (4X XDR)")
    add_rdma_device(machine, name, folder_of(machine, "0000:03:00.0"), "InfiniBand", 200, 4, interface="ib-mlx5_0")
    declared = rdma(devices=["0000:03:00.0"], rate_gbps=800)
    assert (read(machine).facts.rdma.active_ports, outcome(machine, declared)) == (1, ("pass",))
    machine.put(port_of(machine, name, 3), state="1: DOWN", phys_state="2: Polling")
    assert (outcome(machine), outcome(machine, declared)) == (("warn", "mlx5_0"), ("fault", "mlx5_0"))


def test_efa_shows_only_that_its_devices_are_there():
    machine = model("h100_efa")
    assert outcome(machine, rdma(ports=32, addresses=True), ip_address.CHECK) == ("skipped",)
    remove(machine, "infiniband/rdmap20s0")
    assert judge(link.CHECK, machine, rdma(ports=32))[:2] == ("fault", "found 31 of the 32 fabric ports expected")
