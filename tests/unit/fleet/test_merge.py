import json

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.members import read_member
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.source_answer import SourceAnswer
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.locating import locate_fleet
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.merge import conflicts, merge


def domains(**hosts):
    return SourceAnswer({host: Placement(domain=domain) for host, domain in hosts.items()})


def test_each_field_comes_from_the_first_source_that_knows_it():
    findings = {
        "first": SourceAnswer({"a": Placement(rack="r1")}),
        "second": SourceAnswer({"a": Placement(("leaf",), "d", rack="other")}),
        "third": SourceAnswer({"a": Placement(domain="elsewhere", sub_domain="part of elsewhere")}),
    }
    placement, sources = merge(["a"], findings, {})["a"]
    assert placement == Placement(("leaf",), "d", "d.r1", "r1")
    assert sources == {"rack": "first", "fabric": "second", "domain": "second", "sub_domain": "rack"}


def test_only_an_undecided_host_keeps_what_a_source_last_said():
    last = merge("ab", {"source": domains(a="d", b="d")}, {})
    now = merge("ab", {"source": SourceAnswer(undecided={"a"})}, last)
    assert (now["a"].placement.domain, now["b"].placement.domain) == ("d", None)


def test_another_name_for_the_same_group_is_no_conflict_and_another_grouping_is_one():
    reported = domains(n1="x", n2="x", n3="y", n4="y")

    def notes(declared):
        findings = {"inventory": declared, "nvlink": reported}
        return list(conflicts(findings, merge(reported.placements, findings, {})))

    assert notes(domains(n1="east", n2="east")) == []
    assert notes(domains(n1="east", n2="east", n3="east")) == [
        "the source nvlink disagrees with inventory, which wins, on the domain of n[1-3]"
    ]


def test_existing_labels_are_a_source_whose_precedence_can_be_changed(tmp_path):
    node = {"metadata": {"name": "A.example.org", "labels": {"x/domain": "listed", "x/leaf": "l", "x/core": "c"}}}
    (tmp_path / "nodes.json").write_text(json.dumps({"items": [node]}))
    variables = {
        "rackwise_node_list_files": str(tmp_path / "nodes.json"),
        "rackwise_placement_labels": {
            "domain": "x/domain",
            "rack": "x/rack",
            "fabric": ["x/leaf", "x/spine", "x/core"],
        },
    }
    own = {"rackwise_domain": "declared", "rackwise_existing_labels": {"x/rack": "r1"}}

    def placement():
        settings = Variables(variables.get)
        return locate_fleet([read_member("a", Variables(own.get))], settings, State(str(tmp_path))).placements["a"]

    assert placement() == Placement(("l",), "declared", "declared.r1", "r1")
    variables["rackwise_topology_sources"] = "label,inventory"
    assert placement().domain == "listed"
