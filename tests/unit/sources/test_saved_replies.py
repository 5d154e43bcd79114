"""Synthetic model files, and replies of NetQ and OCI."""

import json

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from unit.sources.surveys import fabrics, find, member, saved

MODEL = """\
switches:
  010:
    annotations: &top {accelerator.topology.test/domain: no}
    switches: [a, b]
  a:
    annotations: {accelerator.topology.test/sub-domain: 1.10}
  b:
blocks:
- {switch: a, nodes: [0012, "n[1-2]"]}
- switch: b
  nodes: [n3, x1]
  annotations: {<<: *top, accelerator.topology.test/domain: own}
- {nodes: n4, annotations: {<<: *top}}
"""
GRAPH = {
    "nodes": [
        {"compounded_nodes": [{"id": name.upper(), "name": name, "tier": tier} for name in names.split()]}
        for tier, names in ((-1, "n1 n2 x1"), (1, "l1 l2"), (2, "s1"))
    ],
    "links": [{"id": link.replace(" ", "-*-")} for link in ("N1 L1", "L2 N2", "X1 L2", "L1 L2", "S1 L1", "L2 S1")],
}
HOST = {
    "instanceId": "ocid1.instance.oc1.xx.a",
    "displayName": "n2",
    "localBlockId": "local",
    "networkBlockId": "network",
    "hpcIslandId": "island",
    "gpuMemoryFabricId": "fabric",
}
RACK = {"locationDetails": {"rack": "r7"}}
TIERS = ("local", "network", "island")


def test_a_model_inherits_and_keeps_names_as_text(tmp_path):
    found = find("model", "0012 n1 n2 n3 n4", model_files=saved(tmp_path, "m.yaml", MODEL))
    assert found.placements == {
        **dict.fromkeys(["0012", "n1", "n2"], Placement(("a", "010"), "no", "1.10")),
        "n3": Placement(("b", "010"), "own"),
        "n4": Placement(domain="no"),
    }
    assert found.notes == ("The source model has names that match no host, or several: x1.",)


def test_netq_replies_are_told_apart_by_shape(tmp_path):
    nodes = [{"Name": "N1", "DomainUUID": "u1"}, {"Name": "n2", "DomainUUID": ""}, {"Name": "x2", "DomainUUID": "u1"}]
    found = find("netq", "n1 n2", netq_files=[saved(tmp_path, "a", nodes), saved(tmp_path, "b", [GRAPH])])
    assert found.placements == {"n1": Placement(("l1", "s1"), "u1"), "n2": Placement(("l2", "s1"))}
    assert found.notes == ("The source netq has names that match no host, or several: x[1-2].",)


def kebab(host):
    return {"".join(f"-{c.lower()}" if c.isupper() else c for c in key): value for key, value in host.items()}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda host: host,
        lambda host: {"items": [host]},
        lambda host: {"data": kebab(host), "etag": "1"},
        lambda host: {"data": {"items": [kebab(host)]}},
        lambda host: {"data": [kebab(host)]},
        lambda host: json.dumps({"items": [HOST]}) + "\n" + json.dumps(host),
    ],
)
def test_oci_joins_by_instance_id_before_display_name(tmp_path, wrap):
    hosts = [member("n1", aliases=(HOST["instanceId"],)), "n2"]
    found = find("oci", hosts, oci_files=saved(tmp_path, "h.json", wrap({**HOST, "additionalData": RACK})))
    assert found.placements == {"n1": Placement(TIERS, "fabric", "fabric.r7", "r7")}


def test_an_oci_host_without_a_rack_has_no_sub_domain(tmp_path):
    found = find("oci", "n2", oci_files=saved(tmp_path, "h.json", {**HOST, "additionalData": None}))
    assert found.placements == {"n2": Placement(TIERS, "fabric")}


def test_a_display_name_does_not_take_a_host_from_its_instance(tmp_path):
    other = {**HOST, "instanceId": "ocid1.instance.oc1.xx.b", "localBlockId": "elsewhere"}
    found = find("oci", [member("n2", aliases=(HOST["instanceId"],))], oci_files=saved(tmp_path, "h", [other, HOST]))
    assert fabrics(found) == {"n2": "local network island"}
    assert "xx.b" in found.notes[0]


@pytest.mark.parametrize(
    ("source", "content", "cause"),
    [
        ("model", "switches:\n  a: {}\n  a: {}\n", "line 3: the key 'a' is given twice"),
        ("model", "switches:\n  a: {switches: [b]}\n  b: {switches: [a]}\n", "line 2: .* a, b form a cycle"),
        ("model", "switches:\n  a: {switches: [c]}\n  b: {switches: [c]}\n", "line 3: switch c has two parents"),
        ("model", "blocks:\n- {switch: a, nodes: n1}\n- {switch: b, nodes: n1}\n", "line 3: .* in .*line 2"),
        ("model", "blocks:\n- nodes: ['n[1']\n", "line 2: hostlist"),
        ("model", "blocks:\n- switch: a\n", "line 2: a block needs"),
        ("model", "&a {<<: *a}", "line 1: the alias .a is within"),
        ("model", "", "no host"),
        ("netq", '[\n{"nodes": ]', "line 2: not JSON"),
        ("netq", {"message": "Unauthorized"}, "neither a topology graph"),
        ("netq", {"nodes": [], "links": []}, "no compounded_nodes"),
        ("oci", {"code": "NotAuthenticated"}, "not a compute host"),
        ("oci", {"data": {"items": []}}, "no compute host"),
        ("oci", {**HOST, "localBlockId": ["a"]}, "localBlockId: expected a name"),
        ("lldp", "Permission denied", "not an LLDP table"),
        ("lldp", '{"lldp": {}}{"lldp": {}}', "do not say whose"),
    ],
)
def test_refusals(tmp_path, source, content, cause):
    with pytest.raises(RackwiseError, match=f"input.*{cause}"):
        find(source, "n1", **{f"{source}_files": saved(tmp_path, "input", content)})


@pytest.mark.parametrize(("source", "text"), [("model", MODEL), ("netq", json.dumps(GRAPH)), ("oci", json.dumps(HOST))])
def test_a_markdown_fence_is_passed_over(tmp_path, source, text):
    plain, fenced = ({f"{source}_files": saved(tmp_path, *each)} for each in (("a", text), ("b", f"```x\n{text}\n```")))
    assert find(source, "n1 n2", **fenced) == find(source, "n1 n2", **plain)


FIRST_PAGE = {"data": {"items": [kebab(HOST)]}, "opc-next-page": "AAAA"}
LAST_PAGE = {"data": {"items": [kebab({**HOST, "instanceId": "ocid1.instance.oc1.xx.b", "displayName": "n1"})]}}


@pytest.mark.parametrize(
    ("files", "is_partial"),
    [
        ([FIRST_PAGE], True),
        ([{"data": {"items": [HOST]}, "headers": {"opc-next-page": "AAAA"}, "status": "200 OK"}], True),
        ([FIRST_PAGE, {"data": kebab(HOST)}], True),
        ([FIRST_PAGE, {"items": [{**HOST, "instanceId": "ocid1.instance.oc1.xx.c", "displayName": "other"}]}], True),
        ([[FIRST_PAGE, LAST_PAGE]], False),
        ([LAST_PAGE, FIRST_PAGE], False),
        ([{**LAST_PAGE, "opc-next-page": None}], False),
    ],
)
def test_one_page_of_ocis_list_is_not_the_whole(tmp_path, files, is_partial):
    state = State(str(tmp_path))
    found = find("oci", "n1 n2", state, oci_files=[saved(tmp_path, f"f{n}", each) for n, each in enumerate(files)])
    assert ["--all" in warning for warning in state.warnings] == [True] * is_partial
    assert found.undecided == ({"n1"} if is_partial else set())


def test_the_clis_own_warning_of_pages_is_explained(tmp_path):
    text = f"WARNING: This operation supports pagination and not all resources were returned.\n{json.dumps(FIRST_PAGE)}"
    with pytest.raises(RackwiseError, match=r"only a part .* --all"):
        find("oci", "n2", oci_files=saved(tmp_path, "list", text))


def test_a_list_says_that_only_a_get_has_racks(tmp_path):
    listed = saved(tmp_path, "list", {"items": [HOST]})
    [note] = find("oci", "n2", oci_files=listed).notes
    assert "GetComputeHost" in note
    assert not find("oci", "n2", oci_files=[listed, saved(tmp_path, "get", {**HOST, "additionalData": RACK})]).notes


@pytest.mark.parametrize("token", ["", "eyJ2"])
def test_one_page_of_nodes_is_warned_of(tmp_path, token):
    state, nodes = State(str(tmp_path)), saved(tmp_path, "nodes", {"items": [], "metadata": {"continue": token}})
    find("label", "n1", state, node_list_files=nodes, placement_labels={"rack": "example.org/rack"})
    assert len(state.warnings) == bool(token)
