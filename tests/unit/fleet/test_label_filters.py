import copy
import re

import pytest
from ansible.errors import AnsibleFilterError
from ansible_collections.rackwise.fleet.plugins.filter.labels import node_labels, topology_labels
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import plain_facts
from support.node import model, read


@pytest.fixture(scope="module")
def facts():
    return plain_facts(read(model("h100")).facts)


def test_sets_can_be_chosen(facts):
    assert {key.partition("/")[0] for key in node_labels(facts, sets="rbln, archspec")} == {
        "rebellions.ai",
        "archspec.io",
    }
    with pytest.raises(AnsibleFilterError, match="sets: unknown label set 'nvdia'"):
        node_labels(facts, sets=["nvdia"])


def test_no_facts_is_not_no_hardware(facts):
    with pytest.raises(AnsibleFilterError, match=r"run rackwise\.fleet\.node_facts"):
        node_labels({"distribution": "Debian"})
    assert node_labels({"rackwise_cpu": facts["rackwise_cpu"]}, sets=["rbln", "nvidia"]) == {}


def test_a_wrong_fact_is_named_with_its_host(facts):
    facts = copy.deepcopy(facts)
    facts["rackwise_gpu"]["drivers"]["nvidia"]["version"] = 550.120
    with pytest.raises(AnsibleFilterError, match=r"synthetic: rackwise_gpu\.drivers\.nvidia\.version: expected text"):
        node_labels(facts)


def test_site_labels(facts):
    site = {
        "example.org/owner": "physics",
        "example.org/floor": 3,
        "example.org/managed": True,
        "example.org/empty": "",
        "example.org/off": None,
        "example.org/gpu": {"query": "rackwise_gpu.devices[0].product"},
        "example.org/rails": {"query": "length(rackwise_rdma.devices[?ports[0].link_layer == 'InfiniBand'])"},
        "example.org/amx": {"query": "contains(rackwise_cpu.flags, 'amx_tile')"},
        "example.org/npu": {"query": "rackwise_npu.devices[0].product"},
        "example.org/atom": {"query": "starts_with(rackwise_npu.devices[0].product, 'RBLN-CA')"},
    }
    assert node_labels(facts, sets=[], site=site) == {
        "example.org/owner": "physics",
        "example.org/floor": "3",
        "example.org/managed": "true",
        "example.org/empty": "",
        "example.org/gpu": "NVIDIA-H100-80GB-HBM3",
        "example.org/rails": "8",
        "example.org/amx": "true",
    }


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("Example.org/x", "y", "a label key"),
        ("a/b/c", "y", "a label key"),
        ("x", "two words", "a label value"),
        ("x", "y\n", "a label value"),
        ("x", 550.120, "put a version in quotes"),
        ("x", {"qeury": "a"}, "the one key 'query'"),
        ("x", {"query": "rackwise_gpu.["}, "Invalid jmespath"),
        ("x", {"query": "rackwise_gpu.onbus"}, "no fact 'onbus'"),
        ("x", {"query": "rackwise_gup.on_bus"}, "no fact 'rackwise_gup'"),
        ("x", {"query": "gpu.on_bus"}, "no fact 'gpu'"),
        ("x", {"query": "rackwise_rdma.devices[0].frimware"}, "no fact 'frimware'"),
        ("x", {"query": "length(rackwise_gpu.devices[?vendr == 'amd'])"}, "no fact 'vendr'"),
        ("x", {"query": "rackwise_rdma.devices[].ports[].staet | [0]"}, "no fact 'staet'"),
        ("x", {"query": "rackwise_npu.devices[0].names"}, "one value"),
        ("x", {"query": "size(rackwise_gpu.devices)"}, "no function size()"),
        ("x", {"query": "rackwise_cpu.flags"}, "one value"),
        ("x", {"query": "length(rackwise_cpu.cores)"}, "invalid type"),
    ],
)
def test_a_bad_site_label_is_refused_by_name(facts, key, value, cause):
    with pytest.raises(AnsibleFilterError, match=re.escape(cause)) as error:
        node_labels(facts, site={key: value})
    assert f"[{key}]" in str(error.value) or repr(key) in str(error.value)


def test_the_three_schemes():
    placement = {"fabric": ["l1", "s1", "c1", "top"], "domain": "d1", "sub_domain": "d1.r1", "rack": "r1"}
    assert topology_labels({"n1": placement, "n2": {"sub_domain": "alone"}}) == {
        "n1": {
            "network.topology.nvidia.com/leaf": "l1",
            "network.topology.nvidia.com/spine": "s1",
            "network.topology.nvidia.com/core": "c1",
            "network.topology.nvidia.com/accelerator": "d1",
            "xclr.topology.nvidia.com/domain": "d1",
            "xclr.topology.nvidia.com/sub-domain": "d1.r1",
            "fabric.topograph.run/tier-0": "l1",
            "fabric.topograph.run/tier-1": "s1",
            "fabric.topograph.run/tier-2": "c1",
            "fabric.topograph.run/tier-3": "top",
            "accelerator.topograph.run/domain": "d1",
            "accelerator.topograph.run/sub-domain": "d1.r1",
        },
        "n2": {},
    }


def domain_label(name):
    return topology_labels({"n": {"domain": name}}, keys={"domain": "d"})["n"]["d"]


def test_a_long_name_is_hashed_as_topograph_does():
    assert domain_label("S3very-very-long-id-to-check-label-value-limits-of-63-characters") == "xf946c4acef2d5939"


def test_names_that_are_cleaned_stay_distinct():
    values = {domain_label(name) for name in ("rack 1", "rack-1", "rack/1", "rack1", "機架", "_rack1")}
    assert len(values) == 6
    assert all(re.fullmatch(r"[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?", value, re.ASCII) for value in values)


def test_own_keys_replace_the_schemes_and_must_not_collide():
    placements = {"n": {"fabric": ["l", "s"], "domain": "d", "rack": "r"}}
    assert topology_labels(placements, keys={"fabric": ["x/leaf"], "rack": "x/rack"}) == {
        "n": {"x/leaf": "l", "x/rack": "r"}
    }
    with pytest.raises(AnsibleFilterError, match=r"x/a is both fabric\[0\] in keys and domain in keys"):
        topology_labels(placements, keys={"fabric": ["x/a"], "domain": "x/a"})


def test_an_authoritative_label_suppresses_the_domain_and_the_sub_domain():
    placements = {host: {"fabric": ["l"], "domain": "d", "sub_domain": "s"} for host in "ab"}
    keys = {"fabric": ["x/leaf"], "domain": "x/d", "sub_domain": "x/s"}
    existing = {"a": {"x/clique": "c"}, "b": {"x/clique": " "}}
    labels = topology_labels(placements, keys=keys, authority="x/clique", existing=existing)
    assert labels == {"a": {"x/leaf": "l"}, "b": {"x/leaf": "l", "x/d": "d", "x/s": "s"}}
    with pytest.raises(AnsibleFilterError, match="x/s is in authority, and is also sub_domain in keys"):
        topology_labels(placements, keys=keys, authority="x/s")
