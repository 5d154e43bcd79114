"""Writing layouts as files and as JSON, reading them back, and comparing them."""

import json

import pytest
import yaml
from ansible.errors import AnsibleFilterError
from ansible_collections.rackwise.fleet.plugins.filter.slurm import (
    slurm_blocks,
    slurm_tree,
    to_topology_conf,
    to_topology_yaml,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm.mark import is_ours
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.layout import Block, FlatLayout
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.plain_layout import plain_layout, read_layout
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.compare import (
    compare_layouts,
    mismatches,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.parse_conf import (
    parse_show_topology,
    parse_topology_conf,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.parse_yaml import parse_topology_yaml
from unit.slurm.fleets import counts, fleet, model, names, racks, settings

BLOCKS = slurm_blocks(fleet(a=racks(2, 0, 1)), [2, 8])
TREE = slurm_tree({"1": {"fabric": ["007", "no"]}, "null": {"fabric": ["1e3", "no"]}})


def installed(text):
    return plain_layout(parse_topology_conf(text))


def test_conf():
    assert settings(to_topology_conf(BLOCKS)) == [
        "BlockName=block001 Nodes=a-r1-n[01-02]",
        "BlockName=block002",
        "BlockName=block003 Nodes=a-r3-n01",
        "BlockName=block004",
        "BlockSizes=2,8",
    ]
    assert "# block003: a/r3\n" in to_topology_conf(BLOCKS)


def test_our_files_are_recognised():
    assert is_ours(to_topology_conf(TREE))
    assert is_ours(to_topology_yaml({"t": TREE}))
    assert not is_ours("# not Written by rackwise.fleet, format 1\nBlockName=b Nodes=n1\n")


def test_no_text_escapes_from_a_comment():
    block = {"name": "b", "hosts": ["n1"], "domain": "d", "sub_domains": ["x\nBlockName=other\\"]}
    text = to_topology_conf({"format": 1, "kind": "block", "blocks": [block]})
    assert settings(text) == ["BlockName=b Nodes=n1"]
    assert "\\" not in text


def test_yaml():
    text = to_topology_yaml({"on": TREE, 12: BLOCKS, "again": BLOCKS, "any": "flat"}, cluster_default=12)
    tree, blocks, __, flat = yaml.safe_load(text)
    switches = [
        {"switch": "no", "children": "1e3,007"},
        {"switch": "1e3", "nodes": "null"},
        {"switch": "007", "nodes": "1"},
    ]
    assert list(tree.items()) == [("topology", "on"), ("cluster_default", False), ("tree", {"switches": switches})]
    assert (blocks["topology"], blocks["cluster_default"], blocks["block"]["block_sizes"]) == ("12", True, [2, 8])
    assert blocks["block"]["blocks"][1:3] == [{"block": "block002"}, {"block": "block003", "nodes": "a-r3-n01"}]
    assert flat == {"topology": "any", "cluster_default": False, "flat": True}
    assert not any(getattr(event, "anchor", None) for event in yaml.parse(text))

    layouts, default, _names = parse_topology_yaml(text)
    assert (default, layouts["any"]) == ("12", FlatLayout())
    assert layouts["on"] == read_layout(TREE, "tree")
    assert mismatches(read_layout(BLOCKS, "blocks"), layouts["12"]) == []


@pytest.mark.parametrize(
    ("layouts", "default", "cause"),
    [
        ({}, None, "at least one"),
        ({"a": "flat"}, "b", "one of a"),
        ({"a b": "flat"}, None, "'a b'"),
        (TREE, None, "mapping"),
    ],
)
def test_yaml_refusals(layouts, default, cause):
    with pytest.raises(AnsibleFilterError, match=cause):
        to_topology_yaml(layouts, default)


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({**BLOCKS, "format": 2}, "format 2 needs a newer rackwise.fleet"),
        (fleet(a=1), "expected a layout"),
        ({**BLOCKS, "blocks": []}, "no hosts"),
        ({**BLOCKS, "blocks": BLOCKS["blocks"] * 2}, "names more than once"),
        ({**BLOCKS, "sizes": [2, 6]}, "power of two"),
        (installed("BlockName=a Nodes=n1\nBlockName=b Nodes=n1"), "hosts more than once: n1"),
        (installed('BlockName="a b" Nodes=n1'), "not a safe name"),
        (installed("SwitchName=a Nodes=n1 Switches=b\nSwitchName=b Nodes=n2"), "both hosts and switches"),
        (installed("SwitchName=a Switches=b,c\nSwitchName=b Nodes=n2"), "not defined: c"),
        (installed("SwitchName=a Switches=a,b\nSwitchName=b Nodes=n2"), "cycle"),
        (installed("# nothing"), "flat topology"),
    ],
)
def test_a_layout_that_would_harm_slurm_is_not_written(layout, cause):
    with pytest.raises(AnsibleFilterError, match=cause):
        to_topology_conf(layout)


def test_the_plain_form_survives_json():
    moved = slurm_blocks({**fleet(b={"r1": 3, None: 1}), "nas": {}}, 2, slurm_blocks(fleet(a=1, b=racks(3))), "24.11")
    for layout in (BLOCKS, TREE, moved):
        assert plain_layout(read_layout(json.loads(json.dumps(layout)), "stored")) == layout


def test_a_hand_written_conf():
    text = (
        '\ufeff# racks\r\nblockname=a NODES = n[1-2],\\\r\nn7 # full\r\n\r\nBlockName=b Nodes=""\r\nBlockSizes=2,8,4,4'
    )
    layout = parse_topology_conf(text)
    assert (layout.blocks, layout.sizes) == ((Block("a", ("n1", "n2", "n7")), Block("b")), (2, 4, 8))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("BlockName=a", "defined twice"),
        ("BlockName=b Nodes=n[3-1]", "rising"),
        ("BlockName=b Nodes=", "Key=Value"),
        ("BlockName=b Node=n2", "unknown key 'node'"),
        ("BlockSizes=4,12", "power of two"),
        ("SwitchName=s Nodes=n2", "can't be mixed"),
        ("RingName=r Nodes=n2", "unknown kind of line"),
    ],
)
def test_conf_errors_give_the_line(line, cause):
    with pytest.raises(RackwiseError, match=f"topology.conf, line 3: .*{cause}"):
        parse_topology_conf(f"BlockName=a Nodes=n1\n# comment\n{line}\n")


def test_a_hand_written_yaml():
    text = "- {topology: r, ring: {}}\n- block: {blocks: [{block: 01, nodes: 007}]}\n  topology: b\n"
    layouts, default, _names = parse_topology_yaml(text)
    assert (list(layouts), default, layouts["b"].blocks) == (["b"], "r", (Block("01", ("007",)),))


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("{topology: b}", "exactly one of"),
        ("{flat: true}", "the key 'topology'"),
        ("{topology: b, block: {blocks: [{block: x, nodes: [n1]}]}}", "one value"),
        ("{topology: b, tree: {switches: [{switch: x, nodes: 'n[1'}]}}", "pairs"),
        ("{topology: b, block: {block_sizes: [4, 12], blocks: []}}", "power of two"),
        ("{topology: &b b, flat: *b}", "aliases"),
        ("[" * 5000, "nested"),
        ("a: b: c", "not allowed"),
    ],
    ids=lambda value: value[:20],
)
def test_yaml_errors_give_the_line(item, cause):
    with pytest.raises(RackwiseError, match=f"topology.yaml, line 2: .*{cause}"):
        parse_topology_yaml(f"- {{topology: a, flat: true}}\n- {item}\n")


@pytest.mark.parametrize(("name", "kind"), [("dual-xclr-irregular", ".block"), ("large.tree", "")])
def test_what_slurm_showed_matches_the_file_that_it_loaded(samples, name, kind):
    folder = samples / "topology" / "slurm"
    shown = parse_show_topology((folder / f"{name}.show-topology.txt").read_text())
    assert mismatches(parse_topology_conf((folder / f"{name}{kind}.conf").read_text()), shown) == []


def test_topographs_file_is_taken_over_without_a_move(samples):
    text = (samples / "topology/slurm/dual-xclr-irregular.block.conf").read_text()
    layout = slurm_blocks(model(samples, "dual-xclr-irregular"), previous=installed(text))
    assert (settings(to_topology_conf(layout)), layout["moves"]) == (settings(text), [])


def test_a_misaligned_file_is_mended_under_its_own_names():
    lines = [f"BlockName={domain}{rack} Nodes={domain}-r{rack}-n[01-02]" for domain in "ba" for rack in (1, 2, 3)]
    layout = slurm_blocks(fleet(a=racks(2, 2, 2), b=racks(2, 2, 2)), [2, 8], installed("\n".join(lines)))
    assert counts(layout) == [2, 2, 2, 0] * 2
    assert names(layout) == ["b1", "b2", "b3", "block004", "a1", "a2", "a3", "block008"]
    assert [move["old_block"] for move in layout["moves"]] == ["a1", "a2", "a3"]


def test_a_file_whose_first_size_is_below_its_blocks_is_taken_over_without_a_move():
    text = "BlockName=a Nodes=a-x-n[01-18]\nBlockName=b Nodes=b-x-n[01-18]\nBlockSizes=16,32"
    layout = slurm_blocks(fleet(a=18, b=18), previous=installed(text))
    assert (layout["sizes"], layout["moves"]) == ([18, 36], [])


def test_hosts_added_moved_and_removed():
    old = parse_topology_conf("BlockName=a Nodes=n[1-3]\nBlockName=b Nodes=n4")
    new = parse_topology_conf("BlockName=a Nodes=n[1,5]\nBlockName=b Nodes=n[3-4]")
    assert compare_layouts(old, new) == (["n5"], ["n3"], ["n2"])
    assert compare_layouts(None, new) == (["n1", "n3", "n4", "n5"], [], [])


@pytest.mark.parametrize(
    "loaded",
    [
        "BlockName=b Nodes=n2\nBlockName=a Nodes=n1\nBlockSizes=1,2",
        "BlockName=a Nodes=n1\nBlockName=b Nodes=n2\nBlockSizes=1,4",
        "BlockName=a Nodes=n1\nBlockName=b Nodes=n2\nBlockSizes=1",
        "BlockName=a Nodes=n1\nBlockName=b\nBlockSizes=1,2",
        "SwitchName=a Nodes=n1\nSwitchName=b Nodes=n2",
    ],
)
def test_each_kind_of_mismatch_is_seen(loaded):
    wanted = parse_topology_conf("BlockName=a Nodes=n1\nBlockName=b Nodes=n2\nBlockSizes=1,2")
    assert len(mismatches(wanted, parse_topology_conf(loaded))) == 1
