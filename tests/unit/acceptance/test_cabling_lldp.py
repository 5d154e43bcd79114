"""The cabling audit on Ethernet: two synthetic hosts with two rails each, under one spine."""

import json
from dataclasses import replace

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.rdma import Netdev
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.lldp import store_lldp
from support.cabling import Delivery, adapter, facts_with, gist

PLAN = """Host,Interface,Switch,Switch port
n1,ens0np0,leaf0,Eth1/1
n1,mlx5_1,leaf1,Eth1/1
n2,ens0np0,leaf0,Eth1/2
n2,mlx5_1,leaf1,Eth1/2
"""
CHASSIS = {"leaf0": 0xA0, "leaf1": 0xA1, "spine": 0xB0, "oob": 0xC0, "sw9": 0xC1, "n1": 1, "n2": 2}


def chassis(name):
    return f"02:00:00:00:00:{CHASSIS[name]:02x}"


def hear(delivery, host, **links):
    neighbours = [
        {"interface": interface, "chassis_id": chassis(name), "name": f"{name}.example.org", "port": port}
        for interface, link in links.items()
        for name, port in [link.split()]
    ]
    store_lldp(delivery.state, host, neighbours, (), facts_with())


def table(delivery, owner, links):
    """As ``lldpctl -f keyvalue`` prints it."""
    lines = (
        f"lldp.{interface}.{key}\n"
        for interface, link in links.items()
        for name, port in [link.split()]
        for key in ("via=LLDP", f"chassis.mac={chassis(name)}", f"chassis.name={name}", f"port.ifname={port}")
    )
    return delivery.saved(f"{owner}.txt", "".join(lines))


@pytest.fixture
def unheard(tmp_path):
    delivery = Delivery(tmp_path, ["n1", "n2"])
    for host in delivery.hosts:
        delivery.record(host, adapter(host, 0, ethernet=True), adapter(host, 1, ethernet=True))
    return delivery


@pytest.fixture
def delivery(unheard):
    for number, host in enumerate(unheard.hosts, 1):
        port = f"Ethernet1/{number}"
        hear(unheard, host, ens0np0=f"leaf0 {port}", ens1np0=f"leaf1 {port}", eno1=f"sw9 Gi1/0/{number}")
    return unheard


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Eth", "Eth"),
        ("Eth", "ethernet "),
        ("Eth", "Et"),
        ("Eth", ""),
        ("leaf0", "0200.0000.00A0"),
        ("n1,ens0np0", "n1,C9-03-00-00-01-00"),
        ("ens0np0", "1a:00.0"),
    ],
)
def test_as_planned_in_any_spelling(delivery, old, new):
    assert delivery.audit(PLAN.replace(old, new)) == []


def test_a_swap(delivery):
    hear(delivery, "n1", ens0np0="leaf1 Ethernet1/1", ens1np0="leaf0 Ethernet1/1")
    [found] = delivery.audit(PLAN)
    assert "n1 ens0np0 goes to leaf1.example.org Ethernet1/1" in found.message
    assert (found.gravity, found.serial) == ("fail", "0x0002c90300000100, 0x0002c90300000110")


@pytest.mark.parametrize(("up", "gravity"), [(False, "fail"), (True, "incomplete")])
def test_silence_is_a_missing_cable_only_without_a_link(delivery, up, gravity):
    delivery.record("n1", adapter("n1", 0, ethernet=True), adapter("n1", 1, ethernet=True, up=up))
    hear(delivery, "n1", ens0np0="leaf0 Ethernet1/1")
    assert gist(delivery.audit(PLAN)) == [(gravity, "n1")]


def test_a_host_without_lldpd(unheard):
    hear(unheard, "n2", ens0np0="leaf0 Ethernet1/2", ens1np0="leaf1 Ethernet1/2")
    [found] = unheard.audit(PLAN)
    assert gist([found]) == [("incomplete", "n1")]
    assert "LLDP did not answer in this run on n1" in found.message


@pytest.mark.parametrize("seen", [{"seen": "2020-01-01T00:00:00+00:00"}, {}])
def test_an_answer_of_an_earlier_run_is_not_believed(delivery, seen):
    path = delivery.folder / "state/hosts/n1/lldp.json"
    stored = json.loads(path.read_text())
    del stored["seen"]
    path.write_text(json.dumps({**stored, **seen}))
    assert gist(delivery.audit(PLAN)) == [("incomplete", "n1")]

    delivery.state.changes.clear()
    store_lldp(delivery.state, "n1", stored["neighbours"], (), facts_with())
    assert (delivery.audit(PLAN), delivery.state.changes) == ([], [])


def test_interfaces_without_rdma(tmp_path):
    delivery, plan = Delivery(tmp_path, ["n1", "n2"]), PLAN.replace("mlx5_1", "ens1np0")
    for host in delivery.hosts:
        delivery.record(host)
    hear(delivery, "n1", ens0np0="leaf0 Ethernet1/1", ens1np0="leaf1 Ethernet1/7")
    hear(delivery, "n2", ens0np0="leaf0 Ethernet1/2")
    assert [each.message.partition(":")[0] for each in delivery.audit(plan)] == [
        "A cable is in the wrong place",
        "A cable is missing",
    ]


def test_a_bonds_members_are_two_cables(delivery):
    bond = adapter("n1", 0, ethernet=True)
    netdevs = (Netdev("bond0"), *(Netdev(f"ens{rail}np0", master="bond0", carrier=True) for rail in range(2)))
    delivery.record("n1", replace(bond, name="mlx5_bond_0", ports=(replace(bond.ports[0], netdevs=netdevs),)))
    hear(delivery, "n1", ens0np0="leaf1 Ethernet1/1", ens1np0="leaf0 Ethernet1/1")
    assert gist(delivery.audit(PLAN.replace("n1,mlx5_1", "n1,ens1np0"))) == [("fail", "n1")]


def test_lldp_interfaces_leave_out_the_other_ports(delivery):
    plan = PLAN + "n1,eno2,sw7,1\n"
    assert gist(delivery.audit(plan)) == [("incomplete", "n1")]
    delivery.host_variables = {"lldp_interfaces": ["ens*"]}
    assert delivery.audit(plan) == []


def test_switches_tables_speak_for_hosts_without_an_answer(unheard):
    files = [
        table(unheard, "leaf0", {"Ethernet1/1": "n1 c9:03:00:00:01:00", "Ethernet1/2": "n2 ens0np0"}),
        table(unheard, "leaf1", {"Ethernet1/1": "n1 ens1np0", "Ethernet1/5": "n2 ens1np0"}),
    ]
    assert gist(unheard.audit(PLAN, lldp_files=files)) == [("fail", "n2")]


def test_uplinks(delivery):
    plan = PLAN + "leaf0,Eth1/49,spine,swp1\nleaf1,Eth1/49,spine,swp2\n"
    assert gist(delivery.audit(plan)) == [("incomplete", "n1 n2")]
    spine = table(delivery, "spine", {"swp1": "leaf0 Ethernet1/49", "swp2": "leaf1 Ethernet1/49", "eth0": "oob swp1"})
    leaf = table(delivery, "leaf0", {"Ethernet1/1": "n1 ens0np0", "Ethernet1/49": "spine swp1"})
    assert delivery.audit(plan, lldp_files=[spine, leaf]) == []
    spine = table(delivery, "spine", {"swp1": "leaf0 Ethernet1/49"})
    [found] = delivery.audit(plan, lldp_files=[spine, leaf])
    assert "missing: the plan (plan.csv, line 7) has one from leaf1 Eth1/49 to spine swp2" in found.message


def test_a_port_that_sends_another_name_than_its_own(unheard):
    """SONiC's Ethernet0 calls itself etp1."""
    hear(unheard, "n1", ens0np0="leaf0 etp1")
    plan = "Host,Interface,Switch,Switch port\nn1,ens0np0,leaf0,Ethernet0\n"
    assert gist(unheard.audit(plan, hosts=["n1"])) == [("incomplete", "n1")]
    assert unheard.audit(plan, hosts=["n1"], lldp_files=[table(unheard, "leaf0", {"Ethernet0": "n1 ens0np0"})]) == []


def test_netboxs_breakout_cable(unheard):
    plan = 'Termination A,Termination B,Device A,Device B\nswp1,"ens0np0,ens0np0",leaf0,"n2,n1"\n'
    hear(unheard, "n1", ens0np0="leaf0 swp1s0")
    hear(unheard, "n2", ens0np0="leaf0 swp1s1")
    assert unheard.audit(plan) == []
    hear(unheard, "n2", ens0np0="leaf0 swp2s1")
    assert gist(unheard.audit(plan)) == [("fail", "n2")]
    unheard.record("n2", adapter("n2", 0, ethernet=True, up=False))
    hear(unheard, "n2")
    assert gist(unheard.audit(plan)) == [("fail", "n2")]


def test_a_plan_that_ends_in_a_patch_panel(delivery):
    [found] = delivery.audit(PLAN.replace("n1,ens0np0,leaf0,Eth1/1", "n1,ens0np0,pp1,Front 1"))
    assert gist([found]) == [("incomplete", "n1")]
    assert "leads into pp1, and no further" in found.message


@pytest.mark.parametrize(("up", "gravity"), [(False, "fail"), (True, "incomplete")])
def test_silence_on_a_link_where_the_plan_names_no_ports(delivery, up, gravity):
    delivery.record("n1", adapter("n1", 0, ethernet=True), adapter("n1", 1, ethernet=True, up=up))
    hear(delivery, "n1", ens0np0="leaf0 Ethernet1/1")
    assert gist(delivery.audit("Host,Leaf\nn[1-2],leaf[0-1]\n")) == [(gravity, "n1"), ("note", "")]


def test_a_silent_host_that_one_switch_still_lists(unheard):
    unheard.record("n1", adapter("n1", 0, ethernet=True), adapter("n1", 1, ethernet=True, up=False))
    unheard.silent = {"n1"}
    files = [
        table(unheard, "leaf0", {"Ethernet1/1": "n1 ens0np0", "Ethernet1/2": "n2 ens0np0"}),
        table(unheard, "leaf1", {"Ethernet1/2": "n2 ens1np0"}),
    ]
    assert gist(unheard.audit(PLAN, lldp_files=files)) == [("incomplete", "n1")]


def test_a_table_with_a_mac_address_that_the_host_does_not_report(unheard):
    """The members of a bond report the bond's address, and send their own."""
    files = [
        table(unheard, "leaf0", {"Ethernet1/1": "n1 ens0np0", "Ethernet1/2": "n2 ens0np0"}),
        table(unheard, "leaf1", {"Ethernet1/1": "n1 02:00:00:00:77:77", "Ethernet1/2": "n2 ens1np0"}),
    ]
    [found] = unheard.audit(PLAN, lldp_files=files)
    assert gist([found]) == [("incomplete", "n1")]
    assert "does not tell which port of n1 it hears" in found.message


def test_a_switch_that_calls_its_ports_by_mac_addresses(unheard):
    for number, host in enumerate(unheard.hosts, 1):
        hear(unheard, host, ens0np0=f"leaf0 02:00:00:00:01:0{number}", ens1np0=f"leaf1 02:00:00:00:02:0{number}")
    assert gist(unheard.audit(PLAN)) == [("incomplete", "n1"), ("incomplete", "n2")]
    assert gist(unheard.audit("Host,Leaf\nn1,leaf0\nn2,leaf[0-1]\n")) == [("fail", "n1"), ("note", "")]
