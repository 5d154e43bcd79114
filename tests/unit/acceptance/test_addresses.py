"""Addresses, MACs and GUIDs across synthetic hosts."""

from dataclasses import replace

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import NodeFacts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.rdma import Netdev, RdmaDevice, RdmaPort
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.acceptance.addresses import audit_addresses
from support.cabling import adapter, facts_with, gist


def device(*addresses, mac=None, guid=None, **changes):
    port = RdmaPort(1, guid=guid, netdevs=(Netdev("ens0", mac, addresses),))
    return replace(RdmaDevice("mlx5_0", "physical", node_guid=guid, ports=(port,)), **changes)


def audit(*devices, hosts=None):
    facts = {f"n{number}": facts_with(each) for number, each in enumerate(devices, 1)}
    return audit_addresses({**facts, "bare": NodeFacts()}, hosts or list(facts))


@pytest.mark.parametrize(
    ("one", "other", "words"),
    [
        (device("10.0.0.1/24"), device("10.0.0.1"), "n1 ens0 and n2 ens0 share the address 10.0.0.1."),
        (device("fd00::1/64"), device("FD00:0::1/64"), "the address fd00::1"),
        (device(mac="0c:42:a1:00:00:01"), device(mac="0C42.A100.0001"), "the MAC address 0c:42:a1:00:00:01"),
        (device(guid="0002:c903:0001:0010"), device(guid="0x2c90300010010"), "the GUID 0x0002c90300010010"),
    ],
)
def test_what_two_hosts_share(one, other, words):
    [found] = audit(one, other, device("10.0.0.3/24"))
    assert gist([found]) == [("fail", "n1 n2")]
    assert words in found.message


def test_a_cloned_adapter_is_one_objection():
    [found] = audit(*[adapter("n1", 0, ethernet=True)] * 2)
    assert (found.part, found.serial) == ("mlx5_0", "0x0002c90300000100")


@pytest.mark.parametrize(
    "same",
    [
        device("fe80::1/64", "169.254.0.1/16", "127.0.0.2/8", "0.0.0.0", "nonsense"),
        device(mac="00:00:00:00:00:00", guid="0000:0000:0000:0000"),
        device(mac="ff:ff:ff:ff:ff:ff", guid="0200:00ff:fe00:0000"),
        device(mac="00:00:10:49:fe:80:00:00:00:00:00:00:00:00:00:00:00:00:00:00"),
        device("172.17.0.1/16", mac="02:42:ac:11:00:01", kind="software"),
        device(guid="0002:c903:0001:0010", kind="vf", parent="mlx5_0"),
        device(system_guid="0002:c903:0001:0010"),
    ],
)
def test_what_any_host_may_have(same):
    assert audit(same, same) == []


def test_a_bonds_members_share_within_one_host():
    netdevs = tuple(Netdev(name, "0c:42:a1:00:00:01", ("10.0.0.1/24",)) for name in ("bond0", "ens0", "ens1"))
    assert audit(device(kind="bond", ports=(RdmaPort(1, netdevs=netdevs),)), device("10.0.0.2/24")) == []


def test_a_host_outside_the_run():
    moved = device("10.0.0.1/24", guid="0002:c903:0001:0010")
    assert set(gist(audit(moved, moved, hosts=["n2"]))) == {("note", "n2")}
    assert audit(moved, moved, device(), hosts=["n3"]) == []
    [found] = audit(device("10.0.0.1/24"), device("10.0.0.1/24"), hosts=["n2"])
    assert gist([found]) == [("fail", "n2")]
    assert "no answer from n1" in found.message


@pytest.mark.parametrize(
    ("addresses", "expected"),
    [
        (["10.0.0.1/24", "10.0.0.2/16", "10.0.0.3/24", "10.0.1.4/24"], [("fail", "n2")]),
        (["10.0.0.1/24", "10.0.0.2/24", "10.0.0.3/24", "10.0.1.4/25", "10.0.1.5/25", "10.0.0.6/16"], [("fail", "n6")]),
        (["10.0.0.1/24", "10.0.0.2/25"], [("fail", "n1"), ("fail", "n2")]),
        (["fd00::1/64", "fd00::2/64", "fd00::3/112"], [("fail", "n3")]),
        (["10.0.0.1/24", "10.0.1.1/25", "10.0.0.2/32", "10.0.0.3"], []),
        (["10.0.0.0/31", "10.0.0.3/31", "fd00::/127", "10.1.0.255/23"], []),
        (["10.0.0.0/24", "10.0.0.255/24", "10.0.0.1/24"], [("fail", "n1"), ("fail", "n2")]),
    ],
)
def test_subnets(addresses, expected):
    assert gist(audit(*map(device, addresses))) == expected


def test_an_odd_prefix_outside_the_run_is_a_note():
    devices = map(device, ["10.0.0.1/24", "10.0.0.2/24", "10.0.0.3/16"])
    assert gist(audit(*devices, hosts=["n1", "n2"])) == [("note", "n1 n2")]
