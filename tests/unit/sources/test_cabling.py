from pathlib import Path

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from unit.sources.surveys import fabrics, find, groups, saved

SHEET = "host,rack,domain,leaf,spine\nn[1-2],r1,d1,l1,s1\nn3,r2,d1,l2,s1\n"
FIRST = Placement(("l1", "s1"), "d1", None, "r1")
PLACES = {"n1": FIRST, "n2": FIRST, "n3": Placement(("l2", "s1"), "d1", None, "r2")}


@pytest.fixture
def read(tmp_path):
    return lambda text, hosts="n1 n2 n3 n4": find("cabling", hosts, cabling_files=saved(tmp_path, "sheet.csv", text))


@pytest.mark.parametrize(
    "text",
    [
        SHEET,
        SHEET.replace(",", "\t").encode("utf-16"),
        SHEET.replace(",", " ; ").replace("\n", "\r\n").encode("utf-8-sig"),
        "sep=|\n" + SHEET.replace(",", "|"),
        'Hosts, racks\n"Hall 2, as built",,\n\n' + SHEET.replace("\n", "\n,,,,\n\n"),
        SHEET + SHEET + "# the end\n",
        SHEET.replace("host,rack,domain,leaf,spine", "Node Name,Rack #,NVLink_Domain,ToR Switch,SpineSwitch"),
        SHEET.replace("leaf,spine", "tier-1,Tier 2").replace("n3,r2,d1,l2,s1", "N3.example.org,r2,D1,l2,S1"),
        'spine,notes,Cores,leaf,rack,name,hostname,domain\ns1,"a\nb",64,l1,r1,x,"n1, n2",d1\n,,64,l2,r2,y,n3,d1\n'
        "s1,,,l2,,,,\n",
    ],
)
def test_a_sheet_reads_alike_however_it_is_saved(read, text):
    found = read(text)
    assert (found.placements, found.notes) == (PLACES, ())


def test_names_stay_text_and_placeholders_are_blank(read):
    assert read('host,rack,sub-domain,domain\n0012,="007",u1,N/A\n', "0012").placements == {
        "0012": Placement(sub_domain="u1", rack="007")
    }


@pytest.mark.parametrize(
    "text",
    [
        "host,rail,leaf,spine\nn[1-2],0,a0,s0\nn1,1,a1,s1\nn[3-4],0,b0,s0\nn[3-4],1,b1,s1\n",
        "host,Rail 0 leaf,Rail 1 leaf,spine\nn1,a0,a1,s[0-1]\nn2,a0,,s0\nn[3-4],b0,b1,s[0-1]\n",
        "host,switch\nn[1-2],a0\nn1,a1\nn[3-4],b[0-1]\na[0-1],s0\nb[0-1],s0\n",
        "Device A,Port A,Device B,Port B\nn[1-2],ib0,a0,1\nA1,1,n1,ib1\nn[3-4],,b0,\nn[3-4],,b1,\n"
        "s0,,a[0-1],\nb[0-1],,s0,\nn[1-4],bmc,sw9,\nn[1-4],,oob-1,\n",
        "Switch,Neighbor\na0,n[1-2]\na1,n1\nb0,n[3-4]\nb1,n[3-4]\ns0,a[0-1]\ns0,b[0-1]\n",
    ],
)
def test_rails_fold_though_a_host_lacks_one(read, text):
    found = read(text)
    assert (groups(found), groups(found, 1), found.notes) == (["n1 n2", "n3 n4"], ["n1 n2 n3 n4"], ())


def test_a_server_outside_the_inventory_is_no_spine(read):
    found = read("from,from port,from rack,to,to rack\nn1,,r1,l1,r9\nn7,,r1,l1,r9\nnas,ens1,r1,l1,r9\n")
    assert found.placements == {"n1": Placement(("l1",), rack="r1")}
    assert found.notes == ("The source cabling has names that match no host, or several: n7,nas.",)


def test_unmatched_names_and_rows_without_a_host_are_reported_once(read):
    found = read("host,leaf\nn[1-9],l1\n,l2\n")
    assert fabrics(found) == dict.fromkeys(["n1", "n2", "n3", "n4"], "l1")
    unmatched, hostless = found.notes
    assert "n[5-9]" in unmatched
    assert "line 3" in hostless


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no row of headings"),
        ("n1,r1\nn2,r2\n", "no row of headings"),
        ("host,rack\n", "no host and no cable"),
        ("title\nhost,rack,Rack\nn1,a,b\n", "line 2: columns 2 .* and 3 .* both give the rack"),
        ("host,rack\nn1,r1\n\nN1,r2\n", "line 4: the rack of n1 is 'r2', but 'r1' in .*line 2"),
        ("host,leaf,spine\nn1,a,b\nn2,b,a\n", "line 3: switch b is also in another tier, in .*line 2"),
        ("host,leaf,spine,core\nn1,a,,c\n", "line 2: a tier is blank"),
        ("host,rack\nn[1,3],r1\n", "line 2: more cells than headings"),
        ("host,rack\nn[3-1],r1\n", "line 2: hostlist"),
        ('host,rack\nn1,"r1\nn2,r2\n', "line 2: a quotation mark is never closed"),
        ("host,rack\nn1,1.2E+11\n", "line 2: the spreadsheet turned"),
        ("from,to\nn[1-2],l[1-2]\n", "line 2: both ends name several"),
    ],
)
def test_refusals(read, text, cause):
    with pytest.raises(RackwiseError, match=f"sheet.csv.*{cause}"):
        read(text)


def test_the_example():
    sheet = str(Path(__file__).parents[3] / "examples/inventory/cabling.csv")
    found = find("cabling", [f"gpu{number}.example.org" for number in (101, 118, 201)], cabling_files=sheet)
    assert groups(found) == ["gpu101.example.org gpu118.example.org", "gpu201.example.org"]


MARKDOWN = """\
| host | rack | domain | leaf | spine |
|:--|---|---|---|--:|
| n[1-2] | r1 | d1 | l1 | s1 |
| n3 | r2 | d1 | l2 | s1 |
"""


@pytest.mark.parametrize(
    "text",
    [SHEET + "```", f"```csv\n{SHEET}```\n", f"~~~\n{SHEET}  ~~~~\n", SHEET + "```,,,,\n", SHEET + "=====\n", MARKDOWN],
)
def test_markdown_is_no_host(read, text):
    found = read(text)
    assert (found.placements, found.notes) == (PLACES, ())


@pytest.mark.parametrize("line", ["Ask me if you need more racks.", "(2 rows)", "[root@n1 ~]#", "EOF", "Total,2,1,2,1"])
def test_a_line_that_is_no_row_is_named(read, line):
    found = read(f"{SHEET}{line}\n")
    [note] = found.notes
    assert (found.placements, note.endswith("sheet.csv, line 4.")) == (PLACES, True)
