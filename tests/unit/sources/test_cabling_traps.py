import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.members import read_member
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.locating import locate_fleet


def placements(folder, sheet):
    (folder / "sheet.csv").write_text(sheet)
    variables = Variables({"rackwise_cabling_files": str(folder / "sheet.csv")}.get)
    members = [read_member(f"n{number}", variables) for number in range(1, 5)]
    return locate_fleet(members, variables, State(str(folder))).placements


def test_storage_rows_do_not_decide_the_fabric(tmp_path):
    sheet = 'host,network,switch\nn[1-2],compute,sw1\nn[3-4],compute,sw2\n"n1,n3",Storage,sw3\n"n2,n4",storage,sw0\n'
    assert [place.fabric for place in placements(tmp_path, sheet).values()] == [("sw1",)] * 2 + [("sw2",)] * 2


def test_a_dns_domain_is_not_taken_for_an_accelerator_domain(tmp_path):
    with pytest.raises(RackwiseError, match=r"line 2: .* looks like a DNS domain"):
        placements(tmp_path, "Hostname,Domain,Rack\nn1,corp.example.com,r1\n")
