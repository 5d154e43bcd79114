"""An adapter's PCIe link, as RdmaLink judges it."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma.link import CHECK
from support.checks import judge
from support.node import folder_of, model, read, remove

from examples.simulated_fleet.adapters import add_connectx
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.nameplates import add_nameplates
from examples.simulated_fleet.roce import add_switchdev_rail, set_pcie_link

SLOWEST = "2.5 GT/s PCIe"


def in_slot(gts, lanes, vendor="8086", **trained):
    """A card that can do 32 GT/s on 16 lanes."""
    machine = Machine()
    set_pcie_link(machine, machine.function("0000:10:01.0", vendor, "352a", "060400"), gts, lanes)
    add_connectx(machine, "mlx5_0", "0000:11:00.0", ["pci0000:10", "0000:10:01.0"])
    set_pcie_link(machine, card := folder_of(machine, "0000:11:00.0"), 32)
    machine.put(card, **{f"current_link_{name}": value for name, value in trained.items()})
    return machine


@pytest.mark.parametrize(
    ("machine", "problem"),
    [
        (in_slot(32, 16, speed=SLOWEST), "runs at 2.5 GT/s, not 32"),
        (in_slot(16, 16, speed="8 GT/s"), "runs at 8 GT/s, not 16"),
        (in_slot(64, 16, width=8), "is x8, not x16"),
    ],
)
def test_a_link_below_what_both_ends_can_do_warns(machine, problem):
    verdict = judge(CHECK, machine, {"rdma": {"ports": 1}})
    assert verdict[:2] == ("warn", f"NIC mlx5_0 0000:11:00.0: its PCIe link {problem}")


@pytest.mark.parametrize(
    "machine",
    [
        pytest.param(in_slot(16, 8, speed="16.0 GT/s PCIe", width=8), id="an older and narrower slot"),
        pytest.param(in_slot(64, 16), id="a newer slot"),
        pytest.param(in_slot(32, 16, speed="Unknown", width=0), id="no link of its own"),
        pytest.param(in_slot(16, 32, "1b36", speed=SLOWEST, width=1), id="QEMU's root port"),
    ],
)
def test_a_link_that_is_as_good_as_it_can_be(machine):
    assert judge(CHECK, machine).status == "pass"


def test_a_card_with_its_own_switch_is_judged_at_its_slot():
    machine = Machine()
    add_switchdev_rail(machine, 0, "0001", 0)
    assert judge(CHECK, machine).status == "pass"
    assert [each.link_gts for each in read(machine).facts.topology.devices] == [32] * 4
    machine.put(folder_of(machine, "0001:01:00.0"), current_link_speed=SLOWEST)
    assert judge(CHECK, machine).message.endswith("runs at 2.5 GT/s, not 32")


@pytest.mark.parametrize(
    ("name", "address", "speed", "status"),
    [
        ("cpu", "0000:0b:00.0", SLOWEST, "warn"),
        ("cpu", "0000:0b:00.0", "16.0 GT/s PCIe", "pass"),
        ("h100", "0000:14:00.0", "16.0 GT/s PCIe", "warn"),
        ("h100_efa", "0000:14:00.0", SLOWEST, "pass"),
    ],
)
def test_where_the_slot_is_silent_peers_decide_except_in_a_guest(name, address, speed, status):
    machine = model(name)
    add_nameplates(machine)
    machine.put(folder_of(machine, address), current_link_speed=speed)
    assert judge(CHECK, machine).status == status


@pytest.mark.parametrize(
    ("file", "values", "problem"),
    [
        ("speed", [SLOWEST, *["32.0 GT/s PCIe"] * 7], "runs at 2.5 GT/s, not 32"),
        ("speed", ["16.0 GT/s PCIe", *["32.0 GT/s PCIe"] * 7], "runs at 16 GT/s, not 32"),
        ("speed", [SLOWEST, "32.0 GT/s PCIe"], "runs at 2.5 GT/s, not 32"),
        ("width", [8, 16, 16], "is x8, not x16"),
        ("width", [8, 16], None),
        ("speed", [SLOWEST], None),
    ],
)
def test_where_the_card_is_silent_too_only_peers_show_that_it_can_do_more(file, values, problem):
    machine = Machine()
    for number, value in enumerate(values):
        add_connectx(machine, f"mlx5_{number}", address := f"0000:1{number}:00.0")
        machine.put(folder_of(machine, address), **{f"current_link_{file}": value})
    warned = ("warn", f"NIC mlx5_0 0000:10:00.0: its PCIe link {problem}")
    assert judge(CHECK, machine)[:2] == (warned if problem else ("pass", CHECK.healthy))


def test_a_fast_slot_does_not_show_that_its_card_can_do_more():
    machine = in_slot(32, 16, speed=SLOWEST)
    remove(machine, "0000:11:00.0/max_link_speed")
    assert judge(CHECK, machine).status == "pass"
