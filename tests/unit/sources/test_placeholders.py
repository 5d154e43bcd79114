"""A placeholder name finds no host and joins no two devices, and a real name joins one switch's ports."""

from dataclasses import asdict
from datetime import datetime, timezone

import pytest
from ansible_collections.rackwise.fleet.plugins.filter.fabric import fabric_placements, from_ibnetdiscover
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.lldp_formats import from_plain
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.record import Record
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from unit.sources.surveys import fabrics, find, groups, member, saved
from unit.sources.test_lldp import link, record, table

from examples.simulated_fleet.infiniband import Network

HOSTS = "n0 n1 n2 n3 n4 n5"
TWO_LEAVES = ["n0 n1 n2", "n3 n4 n5"]
placeholders = pytest.mark.parametrize("name", ["localhost", "localhost.localdomain", "SONiC", "switch", "ubuntu"])


@pytest.fixture
def state(tmp_path):
    return State(str(tmp_path / "state"))


def calling_itself(host, name):
    return member(host, record=Record(datetime.now(timezone.utc), name, None, (), None, True, (), ()))


def cable(state, name_of, id_of):
    """Three hosts on each of two switches."""
    for number in range(6):
        switch, port = divmod(number, 3)
        heard = link("e0", name_of(switch), f"Ethernet1/{port + 1}")
        record(state, f"n{number}", [{**heard, "chassis_id": id_of(switch, port)}])


def of_the_port(switch, port):
    return f"02:00:00:00:0{switch}:0{port + 1}"


def of_the_switch(switch, _port):
    return of_the_port(switch, 0)


def test_a_switch_that_sends_an_id_for_each_port_is_one_switch(state, tmp_path):
    cable(state, "leaf{}".format, of_the_port)
    found = find("lldp", HOSTS, state, lldp=True)
    assert (groups(found), set(fabrics(found).values()), found.notes) == (TWO_LEAVES, {"leaf0", "leaf1"}, ())
    downlinks = [{**link(f"swp{n}", f"leaf{n}", "Ethernet1/49"), "chassis_id": of_the_port(n, 8)} for n in range(2)]
    found = find("lldp", HOSTS, state, lldp_files=saved(tmp_path, "spine", table(*downlinks)))
    assert set(fabrics(found).values()) == {"leaf0 spine", "leaf1 spine"}


def test_a_chassis_id_that_is_the_ports_own_address_outweighs_equal_descriptions(state):
    for number in range(6):
        mac = of_the_port(*divmod(number, 3))
        said = f"Interface: e0, via: LLDP\nChassisID: mac {mac}\nSysName: leaf{number // 3}\nPortID: mac {mac}\n"
        record(state, f"n{number}", [asdict(each) for each in from_plain(f"{said}PortDescr: server port 1")])
    assert groups(find("lldp", HOSTS, state, lldp=True)) == TWO_LEAVES


def test_switches_that_share_a_real_name_stay_apart_with_a_note(state):
    cable(state, lambda __: "tor", of_the_switch)
    found = find("lldp", HOSTS, state, lldp=True)
    assert (groups(found), found.notes[0].split()[-1]) == (TWO_LEAVES, "tor.")
    assert groups(find("lldp", "n0 n3", state, lldp=True)) == ["n0", "n3"]  # both are on the first port


@placeholders
def test_an_unnamed_switch_is_neither_another_nor_a_host(state, name):
    cable(state, lambda __: name, of_the_switch)
    hosts = [calling_itself("n0", name), *HOSTS.split()[1:], name]
    assert groups(find("lldp", hosts, state, lldp=True)) == TWO_LEAVES
    assert groups(find("lldp", "n0 n4", state, lldp=True)) == ["n0", "n4"]


@pytest.mark.parametrize("chassis_id", ["localhost", "00:00:00:00:00:00"])
def test_a_chassis_id_can_be_a_placeholder_too(state, chassis_id):
    cable(state, "leaf{}".format, lambda *__: chassis_id)
    assert groups(find("lldp", HOSTS, state, lldp=True)) == TWO_LEAVES
    cable(state, lambda __: "localhost", lambda *__: chassis_id)
    assert groups(find("lldp", "n0 n4", state, lldp=True)) == ["n0", "n4"]


@placeholders
def test_tables_of_unnamed_switches_and_their_unnamed_servers_join_nothing(tmp_path, name):
    def of_leaf(n):
        server = {**link("swp2", name, "eth0"), "chassis_id": f"server{n}"}
        return {"hostname": name, "data": table(link("swp1", f"n{n}", "eth0"), server)}

    files = saved(tmp_path, "tables.json", [of_leaf(0), of_leaf(1)])
    assert groups(find("lldp", f"n0 n1 {name}", lldp_files=files)) == ["n0", "n1"]


def test_a_host_that_the_inventory_calls_localhost_still_reports_its_leaf(state):
    record(state, "localhost", [link("e0", "leaf1")])
    assert fabrics(find("lldp", "localhost", state, lldp=True)) == {"localhost": "leaf1"}


@placeholders
def test_adapters_of_unnamed_hosts(name):
    network = Network()
    for number, description in enumerate(["n0 mlx5_0", "n1 mlx5_0", f"{name} mlx5_0", f"{name} mlx5_0"]):
        network.plug(16 * (number + 1), description, f"leaf{number % 2}")
    fabric = from_ibnetdiscover(network.dump())
    for hosts in (None, ["n0", "n1", name], {"n0": {}, "n1": {}, "n2": {"hostname": name}}):
        places = fabric_placements(fabric, hosts)
        assert list(places) == ["n0", "n1"]
        assert places["n0"] != places["n1"]


@placeholders
def test_netqs_unnamed_devices(tmp_path, name):
    devices = [("N0", "n0", -1), ("N1", "n1", -1), ("X", name, -1), ("L0", name, 1), ("L1", name, 1)]
    graph = {
        "nodes": [{"compounded_nodes": [dict(zip(("id", "name", "tier"), each, strict=True)) for each in devices]}],
        "links": [{"id": each} for each in ("N0-*-L0", "N1-*-L1", "X-*-L1")],
    }
    trays = [{"Name": name, "ID": f"tray{n}", "DomainUUID": f"d{n}"} for n in range(2)]
    found = find("netq", f"n0 n1 {name}", netq_files=saved(tmp_path, "netq.json", [graph, *trays]))
    assert groups(found) == ["n0", "n1"]


@placeholders
def test_a_display_name_and_a_nodes_name(tmp_path, name):
    hosts = [calling_itself("n0", name)]
    reply = [{"instanceId": "ocid1.instance.a", "displayName": name, "localBlockId": "b"}]
    assert find("oci", hosts, oci_files=saved(tmp_path, "oci.json", reply)).placements == {}
    nodes = saved(tmp_path, "nodes.json", {"metadata": {"name": name, "labels": {"rack": "r1"}}})
    assert find("label", hosts, placement_labels={"rack": "rack"}, node_list_files=nodes).placements == {}


def test_a_label_that_says_unknown_is_no_place():
    hosts = [member("n0", labels={"rack": "Unknown"}), member("n1", labels={"rack": "r1"})]
    assert list(find("label", hosts, placement_labels={"rack": "rack"}).placements) == ["n1"]


@placeholders
@pytest.mark.parametrize(
    "sheet", ["host,leaf,spine\nn0,l0,@\nn1,l1,@\nn2,@,s", "from,to\nn0,l0\nn1,l1\nl0,@\nl1,@\nn2,@"]
)
def test_a_sheets_unnamed_switches_are_passed_over_with_a_note(tmp_path, sheet, name):
    found = find("cabling", "n0 n1 n2", cabling_files=saved(tmp_path, "sheet.csv", sheet.replace("@", name)))
    assert fabrics(found) == {"n0": "l0", "n1": "l1"}
    assert found.notes[-1].endswith(f"{name}.")
