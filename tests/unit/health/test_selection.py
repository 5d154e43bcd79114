"""Which ports are the fabric's, on synthetic facts."""

from dataclasses import replace

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.expect import ExpectedRdma
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma.selection import fabric_ports
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.rdma import (
    PortMember,
    RdmaDevice,
    RdmaFacts,
    RdmaPort,
)

IB, ETH = "InfiniBand", "Ethernet"


def nic(name, layer, rate, kind="physical", **facts):
    """Without a rate it is down, and reports 40 as such ports do."""
    port = RdmaPort(1, "ACTIVE" if rate else "DOWN", rate_gbps=rate or 40, link_layer=layer)
    return RdmaDevice(name, kind, ports=(port,), **facts)


def rails(layer, *rates, **facts):
    return [nic(name, layer, rate, **facts) for name, rate in zip("abcd", rates, strict=False)]


def chosen(present, **expected):
    ports = fabric_ports(RdmaFacts(devices=tuple(present)), ExpectedRdma(**expected))
    return "".join(sorted(each.device.name for each in ports))


@pytest.mark.parametrize(
    ("devices", "fabric"),
    [
        pytest.param([*rails(IB, 400, 400, 400, 400), nic("x", IB, None)], "abcd", id="a spare port"),
        pytest.param([*rails(IB, 400, 400, 400, None), nic("x", ETH, 400)], "abcd", id="a fast front end"),
        pytest.param(
            [*rails(IB, 400, 400, 400), *(nic(name, ETH, 400) for name in "wxyz")], "abc", id="as many Ethernet ports"
        ),
        pytest.param([*rails(IB, 400, 400, 200, None), nic("x", ETH, None)], "abcd", id="slow and down"),
        pytest.param([*rails(IB, 200, 200, 200, 200), nic("x", ETH, 400)], "abcd", id="all slow"),
        pytest.param([*rails(ETH, 400, 400, 400, None), nic("x", ETH, 400, "bond")], "abcd", id="a bond"),
        pytest.param([*rails(ETH, 400, 400, 400, None), nic("x", ETH, 100)], "abcd", id="a slow front end"),
        pytest.param(
            [*rails(ETH, 400, 400, 400, None, device_id="1021"), nic("x", ETH, 400, device_id="a2dc")],
            "abcd",
            id="another model",
        ),
        pytest.param(
            [*rails(ETH, 400, 400, 400, 200, device_id="1021"), nic("x", ETH, None, device_id="101d")],
            "abcd",
            id="a slow rail beside an unused port",
        ),
        pytest.param(
            [*rails(ETH, 400, 400, 400, device_id="1021"), nic("d", ETH, 400, device_id="1023")],
            "abcd",
            id="a replaced adapter",
        ),
        pytest.param([*rails(ETH, 400, 400, 400, 400), nic("x", IB, 400)], "abcd", id="InfiniBand for storage"),
        pytest.param([*rails(ETH, 400, 400, 400, 400, kind="bond"), nic("x", ETH, None)], "abcd", id="bonded rails"),
    ],
)
def test_four_ports_at_400(devices, fabric):
    assert chosen(devices, ports=4, rate_gbps=400) == fabric


def test_without_a_rate_slower_ports_do_not_make_up_for_a_rail():
    front_end = [nic("x", ETH, 100), nic("y", ETH, 100)]
    assert chosen([*rails(ETH, 400, 400, 400, None), *front_end], ports=4) == "abcd"
    assert chosen([*rails(ETH, 400, 400, 400), *front_end], ports=4) == "abc"
    assert chosen(rails(ETH, 400, 400, 400, 100), ports=4) == "abcd"


def with_cables(device, *states):
    members = tuple(PortMember(f"p{number}", state, 200) for number, state in enumerate(states))
    return replace(device, ports=(replace(device.ports[0], members=members),))


@pytest.mark.parametrize("rate", [None, 200])
def test_no_front_end_makes_up_for_a_rail_with_planes(rate):
    left = [with_cables(each, "up", "up") for each in rails(ETH, 200, 200, 200)]
    assert chosen([*(nic(name, ETH, 200) for name in "wxyz"), *left], ports=4, rate_gbps=rate) == "abc"
    dead = with_cables(nic("d", ETH, 200), "down", "down")
    dead = replace(dead, ports=(replace(dead.ports[0], state="DOWN"),))
    assert chosen([nic("x", ETH, 200), *left, dead], ports=4, rate_gbps=rate) == "abcd"


def test_representors_set_ports_apart_unless_the_others_are_built_alike():
    switchdev = rails(ETH, 400, 400, 400, device_id="1023", representors=8)
    assert chosen([*switchdev, nic("x", ETH, 400, device_id="1021")], ports=4) == "abc"
    assert chosen([*switchdev, nic("d", ETH, 400, device_id="1023")], ports=4) == "abcd"
    assert chosen([nic("x", ETH, 100, representors=8), nic("a", ETH, 400)], ports=1) == "a"


def test_bonds_are_told_apart_by_what_their_members_can_carry_together():
    a, b, c, d = rails(ETH, 200, 200, 200, 200, kind="bond")
    whole = [with_cables(each, *["up"] * 4) for each in (a, b, c)]
    front_end = with_cables(nic("x", ETH, 200, "bond"), "up", "up")
    assert chosen([*whole, with_cables(d, "up", "up", "up", "down"), front_end], ports=4) == "abcd"


def test_a_rate_alone_leaves_out_the_front_end():
    assert chosen([*rails(IB, 400, 200), nic("x", ETH, 100)], rate_gbps=400) == "ab"
    assert chosen([*rails(ETH, 400, 400), nic("x", ETH, 100)], rate_gbps=400) == "ab"


@pytest.mark.parametrize("name", ["b", "b/1", "0000:1A:00.0", "1a:00.0", "0000:1a:00.0/1"])
def test_declared_devices_by_name_or_address(name):
    address = "0000:1a:00.0"
    devices = [
        nic("a", IB, 400),
        nic("b", IB, None, address=address),
        nic("s", IB, 400, address=address, parent=address),
    ]
    assert chosen(devices, devices=(name, "b")) == "b"
    assert chosen(devices, devices=(name,)) == "b"


def test_with_nothing_declared_every_adapter_counts():
    devices = [*rails(IB, 400, None), nic("m", IB, 100, "management"), nic("s", ETH, 10, "software")]
    assert chosen(devices) == "ab"
    assert chosen(devices, ports=0) == ""
