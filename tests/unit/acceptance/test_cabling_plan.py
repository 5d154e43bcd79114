"""Reading a cabling plan. NetBox's headings are those of its CableTable and CableImportForm in release 4.6."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.acceptance.cabling.plan import read_plan
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.formats.cabling_sheet import Sheets
from support.cabling import variables_of

NETBOX = "ID,Label,Termination A,Termination B,Status,Type,Device A,Device B,Rack A,Rack B,Site A,Color Name,Tenant\n"
TWO = ["n1 mlx5_0 - leaf1 port 1", "n2 mlx5_0 - leaf1 port 2"]


@pytest.fixture
def read(tmp_path):
    def cables(*sheets, encoding="utf-8"):
        paths = [tmp_path / f"plan{number}.csv" for number in range(len(sheets))]
        for path, sheet in zip(paths, sheets, strict=True):
            path.write_bytes(sheet.encode(encoding))
        plan = read_plan(variables_of(cabling_plan_files=list(map(str, paths))))
        return [" - ".join(map(str, cable.ends)) for cable in plan.cables]

    return cables


def netbox(*cables):
    rows = (
        f'{number},,"{port}","{peer_port}",{status},{kind},"{device}","{peer}",r1,r1,dc,,\n'
        for number, cable in enumerate(cables, 1)
        for device, port, peer, peer_port, status, kind in [(*cable, *("Planned", "")[len(cable) - 4 :])]
    )
    return NETBOX + "".join(rows)


@pytest.mark.parametrize(
    "headings",
    [
        "Host,Port,Switch,Switch Port",
        "Host,Port,Switch,Port",
        "Node,HCA,Leaf switch,Leaf port",
        "server,server_port,tor,tor_port",
        "Hostname,Interface,Rail 0,Rail 0 port",
        "From,Port,To,Port",
        "Source Device,Source Port,Destination Device,Destination Port",
        "A-side device,A-side port,Z-side device,Z-side port",
        "Device 1,Port 1,Device 2,Port 2",
        "Host,Interface,Peer,Peer interface",
        "side_a_device,side_a_name,side_b_device,side_b_name",
    ],
)
def test_headings(read, headings):
    assert read(f"{headings},Port speed\nn1,mlx5_0,leaf1,1,400\nn2,mlx5_0,leaf1,2,400\n") == TWO


@pytest.mark.parametrize(
    "sheet",
    [
        "Delivery 7\r\n\r\nHost;HCA;Leaf;Leaf port\r\nn1;mlx5_0;leaf1;1.0\r\n;;;\r\nn2;mlx5_0;leaf1;2\r\n",
        "Host,Leaf,Port,Leaf port\nn1,leaf1,mlx5_0,1\nn2,leaf1,mlx5_0,2\n",
        "Leaf port,Leaf,HCA,Host\n1,leaf1,mlx5_0,n1\n2,leaf1,mlx5_0,n2\n3,leaf1,,\n",
        "Host,HCA,Leaf,Leaf port\nn[1-2],mlx5_0,leaf1,[1-2]\nn1,mlx5_1,,\n",
        "From,Port,To,Port\nn1,mlx5_0,leaf1,1\nleaf1,P1,N1,mlx5_0\nn2,mlx5_0,leaf1,2\nn2,mlx5_0,leaf1,2\nleaf1,3,,\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_shapes(read, sheet, encoding):
    assert read(sheet, encoding=encoding) == TWO


def test_two_files_may_overlap(read):
    sheet = "Host,HCA,Leaf,Leaf port\nn[1-2],mlx5_0,leaf1,[1-2]\n"
    assert read(sheet, sheet) == TWO
    assert read(*["Host,Leaf,Spine\nn1,leaf1,spine1\n"] * 2) == ["n1 - leaf1", "leaf1 - spine1"]


def test_lists_pair_off_in_order(read):
    assert read("Host,HCA,Leaf,Leaf port\nn1,mlx5_[0-1],leaf[1-2],7\n") == [
        "n1 mlx5_0 - leaf1 port 7",
        "n1 mlx5_1 - leaf2 port 7",
    ]


def test_an_adapter_and_its_port(read):
    assert read("Host,HCA,Port,Leaf,Leaf port\nn1,mlx4_0,2,leaf1,7\n") == ["n1 mlx4_0/2 - leaf1 port 7"]


def test_uplinks_in_a_sheet_of_hosts(read):
    sheet = "Host,HCA,Leaf,Leaf port,Spine,Spine port\nn1,mlx5_0,leaf1,1,spine1,\nn2,mlx5_0,leaf1,2,spine1,\n"
    assert read(sheet + ",,leaf2,33,spine1,2\n") == [TWO[0], "leaf1 - spine1", TWO[1], "leaf2 port 33 - spine1 port 2"]


def test_a_sheet_of_uplinks_alone(read):
    assert read("Leaf,Leaf port,Spine,Spine port\nleaf1,33,spine1,2\n") == ["leaf1 port 33 - spine1 port 2"]


def test_rows_without_ports_are_a_cable_each(read):
    assert read("From,To\nleaf1,spine1\nleaf1,spine1\nspine1,leaf1\n") == ["leaf1 - spine1"] * 2


def test_netbox_keeps_only_the_network_cables_that_should_be(read):
    sheet = netbox(
        ("n1 (A-100)", "mlx5_0 (rail 0)", "leaf1", "1", "Connected", "Active Optical Cabling (AOC)"),
        ("n2", "mlx5_0", "leaf1", "9", "Decommissioning"),
        ("n2", "mlx5_0", "leaf1", "2"),
        ("n1", "A", "pdu1", "1", "Connected", "Power"),
        ("n1", "PSU2", "pdu2", "Outlet 1"),
        ("leaf1", "Console", "cs1", "Port 1"),
        ("pdu1", "in", "", "Feed A"),
        ("leaf1", "48", "", "CID-1: Termination A"),
    )
    assert read(sheet) == TWO


def test_netboxs_several_terminations_are_in_no_order(read):
    assert read(netbox(("n1", "ib1,ib0", "leaf1", "2,1"))) == ["n1 ib0 or ib1 - leaf1 port 1 or port 2"] * 2


@pytest.mark.parametrize(
    "cables",
    [
        [  # one panel
            *(("n1", "mlx5_0", "x1", "Front 1"), ("leaf1", "1", "x1", "Rear 1")),
            *(("n2", "mlx5_0", "x1", "Front 2"), ("x1", "Rear 2", "leaf1", "2")),
        ],
        [  # two, whose faces have the same names
            *(
                ("n1", "mlx5_0", "PP-1", "Port 1"),
                ("PP-1", "Port 1", "PP-2", "Port 5"),
                ("PP-2", "Port 5", "leaf1", "1"),
            ),
            *(
                ("n2", "mlx5_0", "PP-1", "Port 2"),
                ("PP-2", "Port 6", "PP-1", "Port 2"),
                ("leaf1", "2", "PP-2", "Port 6"),
            ),
        ],
        [  # a trunk
            *(("n1", "mlx5_0", "x1", "Front 1"), ("n2", "mlx5_0", "x1", "Front 2"), ("x1", "Rear", "x2", "Rear")),
            *(("x2", "Front 2", "leaf1", "2"), ("x2", "Front 1", "leaf1", "1")),
        ],
    ],
)
def test_patch_panels_are_passed_through(read, cables):
    assert read(netbox(*cables)) == TWO


def test_netboxs_import_sheet_tells_the_kinds_of_ports(read):
    sheet = """side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name,status
n1,dcim.interface,mlx5_0,x1,dcim.frontport,1,planned
x1,dcim.rearport,1,leaf1,dcim.interface,1,planned
n1,dcim.powerport,1,x2,dcim.poweroutlet,1,planned
"""
    assert read(sheet) == TWO[:1]


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("From,Port,To,Port\nn1,ib0,sw,Eth1/1\nn2,ib0,SW,Ethernet1/1\n", r"line 3: SW Ethernet1/1 already .*line 2$"),
        ("From,Port,To,Port\nn1,ib0,sw,1\nsw,2,n1,ib0\n", "line 3: n1 ib0 already has a cable"),
        ("From,Port,To,Port\nsw,1,sw,1\n", "line 2: sw port 1 already has a cable"),
        (netbox(("n1", "ib0,ib1", "sw", "1,2"), ("n2", "ib0", "sw", "2")), "line 3: sw port 2 already"),
        (
            "Host,HCA,Leaf,Leaf port\nn[1-3],ib0,sw,[1-2]\n",
            r"line 2: the number of ports \(2\) is not that of the cables",
        ),
        ("Host,HCA,Leaf\nn1,ib0,sw[1-2]\n", "line 2: the number of ports"),
        (
            "Host,HCA,Leaf,Leaf port\nn1,ib0,sw,1\n,ib1,sw,2\n",
            "line 3: the port ib1 has no device; if cells are merged",
        ),
        ("From,Port,To,Port\nn1,ib0,sw,1\nn2,ib0,,2\n", "line 3: the port 2 has no device"),
        ("From,Port,To,Port\nn1,ib0,sw,17-Jan\n", "line 2: the spreadsheet turned a port into '17-Jan'"),
        ("From,Port,To,Port\nn1,ib0,sw,1/17/2002\n", "line 2: the spreadsheet turned a port"),
        ("ID,Label,Termination A,Termination B,Status,Type\n1,,ib0,1,Connected,\n", "line 1: .*Export 'All Data'"),
        ("Host,Rack\nn1,r1\n", "no network cable below the headings in line 1"),
        ("", "no row of headings"),
    ],
)
def test_a_wrong_sheet_is_refused(read, sheet, words):
    with pytest.raises(RackwiseError, match=f"plan0.csv.*{words}"):
        read(sheet)


def test_a_switchs_eth0_is_not_its_ethernet0(read):
    assert len(read("From,Port,To,Port\nsw,eth0,oob,1\nsw,Ethernet0,n1,ens1\n")) == 2


def test_only_a_plan_keeps_a_semicolon_in_a_name(read):
    """A sheet that places hosts is split there, and its labels must not change."""
    sheet = 'Host,Leaf\nn1,"MF1;MF2"\n'
    assert len(read(sheet)) == 1
    sheets = Sheets()
    sheets.read(sheet, "places.csv")
    assert sheets.host_rows[0].switches == {0: ["MF1", "MF2"]}
