"""The filters, the source and the scans, on synthetic dumps."""

import contextlib
import random
import tempfile

import pytest
from ansible.errors import AnsibleFilterError
from ansible_collections.rackwise.fleet.plugins.filter.fabric import fabric_placements, from_ibnetdiscover
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import NodeFacts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.rdma import (
    RdmaDevice,
    RdmaFacts,
    RdmaPort,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.host_index import HostIndex
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.members import read_member
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.run_notes import RunNotes
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.fabric import scanning
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.registry import SOURCES
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.survey import Survey
from hypothesis import given
from hypothesis import strategies as st

from examples.simulated_fleet.infiniband import UNSET_DESCRIPTION, Network


def dump(numbers=range(6), unnamed=(), spine=True):
    """Host n has the GUIDs 0xn0 and 0xn1, counted from 1, and three hosts make a group."""
    network = Network()
    for number in numbers:
        for rail in range(2):
            description = UNSET_DESCRIPTION if number in unnamed else f"n{number} mlx5_{rail}"
            network.plug(16 * (number + 1) + rail, description, f"leaf{number // 3}-{rail}")
            if spine:
                network.link(f"leaf{number // 3}-{rail}", "spine")
    return network.dump()


@pytest.mark.parametrize(
    "about",
    [
        [0x20],
        "0000:0000:0000:0020",
        ["0x0000000000000020", "H-0000000000000021"],
        {"guids": ["00-00-00-00-00-00-00-21"]},
        {"aliases": ["N2.example.org"]},
        {"rackwise_rdma": {"devices": [{"node_guid": None, "ports": [{"guid": "0000:0000:0000:0020"}]}]}},
        {"ansible_facts": {"rackwise_rdma": {"devices": [{"node_guid": "0000:0000:0000:0021"}]}}},
        {"ansible_facts": {}, "rackwise_aliases": "n2"},
    ],
)
def test_ways_to_identify_a_host(about):
    found = fabric_placements(from_ibnetdiscover(dump(unnamed=[1])), {"x": about, "N0": None, "n3.example.org": []})
    assert found.keys() == {"x", "N0", "n3.example.org"}
    assert found["x"] == found["N0"] != found["n3.example.org"]


def test_a_guid_beats_a_stale_description():
    found = fabric_placements(from_ibnetdiscover(dump()), {"n0": [0x50, 0x51], "n1": [], "n3": []})
    assert found["n0"] == found["n3"] != found["n1"]


@pytest.mark.parametrize("hosts", [{"n0": ["n0"]}, {"n0": {"guid": 1}}, [None], 1.5])
def test_bad_hosts_are_refused(hosts):
    with pytest.raises(AnsibleFilterError, match="hosts"):
        fabric_placements(from_ibnetdiscover(dump()), hosts)


def test_order_line_ends_and_prompts_do_not_matter():
    stanzas = dump().split("\n\n")
    random.Random(1).shuffle(stanzas)
    text = "\ufeff$ ibnetdiscover\n" + "\n\n".join(stanzas) + "\n[root@n0 ~]#"
    assert from_ibnetdiscover(text.replace("\n", "\r\n")) == from_ibnetdiscover(dump())


def test_a_dump_that_is_cut_short_is_refused_with_a_line():
    text = dump()
    for end in range(1, text.rindex("Ca\t"), 37):
        with pytest.raises(AnsibleFilterError, match=r"line \d+"):
            from_ibnetdiscover(text[:end])


@given(st.integers(0, 5000), st.integers(0, 80), st.text('"[]()#-\n\t 019SHCa\x00é', max_size=8))
def test_mangled_text_is_read_or_refused(start, length, insert):
    text = dump()
    with contextlib.suppress(AnsibleFilterError):
        found = fabric_placements(from_ibnetdiscover(text[:start] + insert + text[start + length :]))
        assert len(found) >= 6


def find(state, previous=None, **variables):
    members = [read_member(f"n{number}", Variables({}.get)) for number in range(6)]
    index = HostIndex(member.identity() for member in members)
    return SOURCES["infiniband"](Variables(variables.get))(Survey(members, index, state, previous or {}))


def test_the_source_keeps_absent_hosts_and_reports_strangers_once(tmp_path):
    state, path = State(str(tmp_path)), tmp_path / "dump"
    path.write_text(dump(range(9), unnamed=[8]))
    first = find(state, rackwise_infiniband_files=str(path))
    [note] = first.notes
    assert "n[6-7]" in note
    assert "2 with no host name" in note

    path.write_text(dump([1, 2], spine=False))
    second = find(state, first.placements, rackwise_infiniband_files=str(path))
    assert second.undecided == {"n0", "n3", "n4", "n5"}
    assert second.placements == {host: first.placements[host] for host in ("n1", "n2")}


def run(folder, outputs):
    """One run, in which each host's scan prints its item of ``outputs`` or, with None, fails."""
    state, asked = State(str(folder)), []
    notes, variables = RunNotes(tempfile.mkdtemp(dir=folder)), Variables({"rackwise_infiniband_scan": True}.get)
    for number, output in enumerate(outputs):

        def run_module(_name, _arguments, number=number, output=output):
            asked.append(number)
            scan = {"device": "mlx5_0", "port": 1, "output": output, "problem": "no tool"}
            return {"fabrics": [scan] if output else [], "failures": [] if output else [scan]}

        port = RdmaPort(1, "ACTIVE", link_layer="InfiniBand", guid=f"0000:0000:0000:{16 * (number + 1):04x}")
        facts = NodeFacts(rdma=RdmaFacts(devices=(RdmaDevice("mlx5_0", "physical", ports=(port,)),)))
        scanning.scan_fabrics(f"n{number}", facts, variables, state, notes, run_module)
    return state, asked


def test_a_fabric_is_scanned_once_by_the_first_host_that_can(tmp_path):
    state, asked = run(tmp_path, [None, *[dump()] * 5])
    assert (asked, len(state.warnings), len(state.changes), len(find(state).placements)) == ([0, 1], 1, 1, 6)
    state, asked = run(tmp_path, [dump().replace("lid ", "lid 1")] * 6)
    assert (asked, state.changes) == ([0], [])


@pytest.mark.parametrize("output", [None, "Segmentation fault", dump([0], spine=False)], ids=["none", "bad", "part"])
def test_a_bad_scan_keeps_the_last_one(tmp_path, output):
    before = find(run(tmp_path, [dump()])[0])
    state, _asked = run(tmp_path, [output])
    assert (len(state.warnings), state.changes, find(state)) == (1, [], before)


def test_a_fleet_that_cannot_scan_stops_trying(tmp_path):
    assert len(run(tmp_path, [None] * 30)[1]) == scanning.MOST_FAILURES
