import random
import re

import pytest
from ansible.errors import AnsibleFilterError
from ansible_collections.rackwise.fleet.plugins.filter.slurm import slurm_tree, to_topology_conf
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.hostlist import expand
from unit.slurm.fleets import model, settings


def tree(*paths, **options):
    """The layout of hosts n1, n2 and so on, each under the switches of one path."""
    return slurm_tree({f"n{number}": {"fabric": path.split()} for number, path in enumerate(paths, start=1)}, **options)


def shape(layout):
    return {switch["name"]: " ".join(switch["hosts"] + switch["children"]) for switch in layout["switches"]}


def test_the_large_sample_gives_topographs_tree(samples):
    text = (samples / "topology/slurm/large.tree.conf").read_text()
    real_name = dict(re.findall(r"# (\S+)=(\S+)", text))
    lines = re.findall(r"SwitchName=(\S+) \w+=(\S+)", text)
    expected = {real_name[name]: " ".join(real_name.get(item, item) for item in expand(below)) for name, below in lines}
    assert list(shape(slurm_tree(model(samples, "large"))).items()) == list(expected.items())


def test_text_goes_from_the_root_down():
    assert settings(to_topology_conf(tree("l1 s", "l1 s", "l2 s"))) == [
        "SwitchName=s Switches=l[1-2]",
        "SwitchName=l1 Nodes=n[1-2]",
        "SwitchName=l2 Nodes=n3",
    ]


def test_fabrics_stay_apart_unless_joined():
    apart = tree("a", "b")
    assert shape(apart) == {"a": "n1", "b": "n2"}
    assert "join_roots" in apart["warnings"][0]
    joined = tree("a", "root", join_roots=True)
    assert (shape(joined), joined["warnings"]) == ({"root-2": "a root", "a": "n1", "root": "n2"}, [])


def test_hosts_on_an_upper_switch_get_a_leaf_of_their_own():
    assert shape(tree("leaf spine", "spine")) == {"spine": "leaf spine-hosts", "leaf": "n1", "spine-hosts": "n2"}


def test_branches_may_differ_in_depth():
    assert shape(tree("l1 s core", "l2 core", "l1")) == {"core": "l2 s", "s": "l1", "l1": "n1 n3", "l2": "n2"}


def test_a_switch_goes_under_the_parent_that_most_hosts_name_and_the_other_is_pruned():
    layout = tree("leaf s1 core", "leaf s2 core", "leaf s2 core")
    assert shape(layout) == {"core": "s2", "s2": "leaf", "leaf": "n1 n2 n3"}
    assert "leaf" in layout["warnings"][0]


def test_one_fabric_has_one_root():
    assert shape(tree("l1 s1", "l1 s2", "l2 s2"))["s1-root"] == "s1 s2"


def test_hosts_without_a_fabric_are_listed():
    assert tree("leaf", "")["left_out"] == ["n2"]
    with pytest.raises(AnsibleFilterError, match="no host has a place in the fabric"):
        tree("", "")


def test_names_are_safe_and_distinct_and_safe_ones_stay():
    labels = ["a-b", "a b", "a,b", "a#b", "x" * 70 + "1", "x" * 70 + "2", "S-" + "1" * 20, "ü"]
    layout = slurm_tree({f"n{number}": {"fabric": [label]} for number, label in enumerate(labels)})
    assert len(shape(layout)) == len(labels)
    assert shape(layout)["a-b"] == "n0"
    assert all(re.fullmatch(r"[\w.-]{1,64}(?<!\d{20})", name, re.ASCII) for name in shape(layout))


def test_any_paths_give_one_tree_for_each_fabric():
    rng = random.Random(0)
    for __ in range(300):
        paths = [rng.choices("abcdefghij", k=rng.randint(1, 3)) for __ in range(rng.randint(1, 8))]
        fabrics = []
        for path in map(set, paths):
            fabrics = [other for other in fabrics if not other & path] + [path.union(*(f for f in fabrics if f & path))]

        switches = {switch["name"]: switch for switch in tree(*map(" ".join, paths))["switches"]}
        children = [child for switch in switches.values() for child in switch["children"]]
        reached = [name for name in switches if name not in children]
        assert len(reached) == len(fabrics)
        assert len(children) == len(set(children))
        for name in reached:
            reached += switches[name]["children"]
        assert sorted(reached) == sorted(switches)
        assert all(bool(switch["hosts"]) != bool(switch["children"]) for switch in switches.values())
        homes = sorted((host, name[0]) for name, switch in switches.items() for host in switch["hosts"])
        assert homes == [(f"n{number}", path[0]) for number, path in enumerate(paths, start=1)]
