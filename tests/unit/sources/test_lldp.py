import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import NodeFacts, plain
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.rdma import (
    Netdev,
    RdmaDevice,
    RdmaFacts,
    RdmaPort,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.lldp import JSON_QUERY, probe_lldp
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.discovery import record_neighbours
from unit.sources.surveys import fabrics, find, groups, saved, variables

from examples.simulated_fleet.machine import Machine


def link(interface, name, port="swp1", speed=None):
    return {"interface": interface, "chassis_id": f"id-{name}", "name": name, "port": port, "speed_mbps": speed}


def table(*links):
    """A synthetic table in the keyvalue form."""
    form = "lldp.{interface}.via=LLDP\nlldp.{interface}.chassis.local={chassis_id}\n"
    form += "lldp.{interface}.chassis.name={name}\nlldp.{interface}.port.ifname={port}\n"
    return "".join(form.format(**each) for each in links)


def record(state, host, links, roce=None, **values):
    ports = [RdmaPort(1, None, None, rate, "Ethernet", None, (Netdev(name),)) for name, rate in (roce or {}).items()]
    facts = NodeFacts(rdma=RdmaFacts(devices=tuple(RdmaDevice("mlx5", "physical", ports=(port,)) for port in ports)))
    record_neighbours(host, facts, variables(**{"lldp": True, **values}), state, lambda *__: {"neighbours": links})


@pytest.fixture
def state(tmp_path):
    return State(str(tmp_path / "state"))


@pytest.mark.parametrize(
    ("others", "options"),
    [
        ([link("e1", "n1.example.org"), link("e2", "n2")], {}),
        ([link("vf0", "localhost", "rep0"), link("rep0", "localhost", "vf0")], {}),
        ([link("e1", "row1-ipmi")], {}),
        ([link("e1", "sw9", speed=1000)], {}),
        ([link("e1", "dpu", "enp3s0")], {}),
        ([link("e1", "sw9"), link("e2", "sw8")], {"roce": {"rail0": 400, "e2": 100}}),
        ([link("e1", "sw9")], {"roce": {"e1": 400}, "lldp_interfaces": "rail*"}),
    ],
)
def test_what_is_not_a_leaf(state, others, options):
    record(state, "n1", [*others, link("rail0", "leaf1")], **options)
    assert fabrics(find("lldp", "n1 n2", state, lldp=True)) == {"n1": "leaf1"}


def test_a_host_whose_rails_are_silent_does_not_move_to_the_management_switch(state):
    record(state, "n1", [link("e0", "sw9", speed=1000), link("e1", "leaf1")])
    record(state, "n2", [link("e0", "sw9", speed=1000)])
    record(state, "n3", [link("e0", "sw8")], roce={"e1": 400})
    record(state, "n4", [])
    state.write_text("hosts/n5/lldp.json", "{")
    found = find("lldp", "n1 n2 n3 n4 n5", state, lldp=True)
    assert (fabrics(found), found.undecided) == ({"n1": "leaf1"}, {"n2", "n3", "n4", "n5"})
    assert "n[2-4]" in found.notes[0]


def test_switch_tables_add_the_upper_tiers_and_hosts_that_do_not_report(state, tmp_path):
    record(state, "n1", [link("e0", "leaf1.example.org")])
    record(state, "n2", [link("e0", "leaf2")])
    common = [link("swp9", "spine1"), link("eth0", "sw9")]
    files = [
        saved(tmp_path, "leaf1.lldp.txt", table(*common, link("swp1", "n3", "eth0"), link("swp2", "nas", "ens1"))),
        saved(tmp_path, "lldp-leaf2", table(*common, link("swp1", "n1", "eth0"))),
        saved(tmp_path, "misnamed", table(*common)),
    ]
    found = find("lldp", "n1 n2 n3", state, lldp_files=files)
    assert fabrics(found) == {"n1": "leaf1.example.org spine1", "n2": "leaf2 spine1", "n3": "leaf1.example.org spine1"}
    assert [note.split()[-1] for note in found.notes] == ["nas.", "misnamed."]


def test_switches_with_a_factory_name_stay_apart(state):
    for host in ("n1", "n2"):
        record(state, host, [{**link("e0", "cumulus"), "chassis_id": f"above-{host}"}])
    assert groups(find("lldp", "n1 n2", state, lldp=True)) == ["n1", "n2"]


@pytest.mark.parametrize(
    ("outcome", "problem"),
    [
        ({"installed": False}, "is not installed"),
        ({"timed_out": True}, "is unresponsive"),
        ({"exit_code": 1, "stderr": "no socket"}, "failed with exit code 1 ('no socket')"),
        ({"stdout": "{"}, "printed output that can't be read"),
    ],
)
def test_a_failed_tool_warns_and_keeps_the_last_answer(state, tmp_path, outcome, problem):
    record(state, "n1", [link("e0", "leaf1")])
    machine = Machine()
    machine.answer(JSON_QUERY, **outcome)
    settings = variables(lldp=True, root=str(machine.write(tmp_path / "root")))
    record_neighbours("n1", NodeFacts(), settings, state, lambda __, arguments: plain(probe_lldp(Host(**arguments))))
    assert state.warnings == [f"n1: lldpctl {problem}, so its LLDP neighbours stay as last recorded"]
    assert fabrics(find("lldp", "n1", state, lldp=True)) == {"n1": "leaf1"}


def test_only_a_host_that_has_it_on_is_recorded(state):
    record(state, "n1", [link("e0", "leaf1")], lldp=None)
    assert state.changes == []
    record(state, "n1", [link("e0", "leaf1")])
    record(state, "n1", [], lldp=False)
    found = find("lldp", "n1", state, lldp=False)
    assert (found.placements, found.undecided) == ({}, set())
