"""What we write, and what we predict, against real slurmctld."""

import random
from collections import Counter

import pytest
from ansible_collections.rackwise.fleet.plugins.filter.slurm import (
    slurm_blocks,
    slurm_tree,
    to_topology_conf,
    to_topology_yaml,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.plain_layout import read_layout
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.compare import mismatches
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.parse_conf import parse_show_topology
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.refusals import refused_job_sizes
from support.slurm_lab import NEW, OLD, ControllerDiedError
from unit.slurm.fleets import RandomFleet, fleet, model, racks, refused

only_new = pytest.mark.parametrize("suite", [NEW])

AWKWARD = [
    "two words",
    "a#b",
    "a,b",
    "a[1",
    'q"q',
    "end\\",
    "züge",
    "x" * 90,
    "s" + "9" * 25,
    "007",
    "null",
    "1e3",
    "no",
]
AWKWARD_HOSTS = ["n1", "n02", "n2", "7", "008", "z" + "9" * 19, "a.b-c_d", "1e3", "null", "true", "a:b", "a+b", "a@b"]


def awkward_fleet():
    return {
        host: {"domain": name, "rack": name, "fabric": [name, f"{name} up", "top"]}
        for host, name in zip(AWKWARD_HOSTS, AWKWARD, strict=True)
    }


def assert_loaded(lab, layout, *name):
    assert mismatches(read_layout(layout, "layout"), parse_show_topology(lab.show_topology(*name))) == []
    assert "Invalid hostnames" not in lab.log
    assert "lack access" not in lab.log


def load(lab, hosts, layout):
    lab.configure(hosts, layout["kind"])
    (lab.folder / "topology.conf").write_text(to_topology_conf(layout))
    lab.start()
    assert_loaded(lab, layout)


def assert_refusals_are_predicted(lab, placements, **options):
    layout = slurm_blocks(placements, slurm_version=lab.version, **options)
    load(lab, placements, layout)
    assert lab.refused(range(1, len(placements) + 1)) == refused(layout)


@pytest.mark.parametrize("seed", range(16))
def test_irregular_fleets_load_and_refuse_the_predicted_sizes(lab, seed):
    site = RandomFleet(random.Random(seed))
    options = [{}, {"block_sizes": None}, {"spare_hosts": 1}, {"combine_units": True}][seed % 4]
    previous = site.layout(**options)
    for __ in range(3):
        site.change()
    assert_refusals_are_predicted(lab, site.placements, **{"block_sizes": site.sizes, "previous": previous, **options})


@pytest.mark.parametrize(
    ("placements", "sizes"),
    [
        pytest.param(fleet(a=racks(4, 4, 4), b=racks(4, 4, 4), c=racks(4, 4, 4)), [4, 16], id="padded domains"),
        pytest.param(fleet(a=racks(4, 4, 4, 4), b=racks(4, 0, 4), c=racks(2, 2, 2, 2)), [4, 8, 16], id="a gap"),
        pytest.param(fleet(**{f"d{number}": 4 for number in range(9)}), [4, 8, 16], id="a tail"),
        pytest.param(fleet(a=3, b=3, c=3, d=3), [4, 8], id="short blocks"),
    ],
)
def test_known_shapes_refuse_the_predicted_sizes(lab, placements, sizes):
    assert_refusals_are_predicted(lab, placements, block_sizes=sizes)


@only_new
@pytest.mark.parametrize("seed", range(24))
def test_lists_with_gaps_anywhere_refuse_the_predicted_sizes(lab, seed):
    rng = random.Random(seed)
    sizes = rng.choice([[2, 4, 16], [2, 4, 8, 32], [2, 8], [2, 4]])
    counts = [2, *rng.choices([0, 0, 1, 2, 2, 2, 3, 4], k=rng.randint(8, 18))]
    counts += [0] * (-len(counts) % (sizes[-1] // sizes[0]))
    blocks = [{"name": f"b{at}", "hosts": [f"n{at:02}{n}" for n in range(count)]} for at, count in enumerate(counts)]
    hosts = [host for block in blocks for host in block["hosts"]]
    load(lab, hosts, {"format": 1, "kind": "block", "sizes": sizes, "blocks": blocks})
    predicted = {"refused_job_sizes": refused_job_sizes(counts, sizes)}
    assert lab.refused(range(1, len(hosts) + 1)) == refused(predicted)


def test_the_irregular_sample_refuses_the_predicted_sizes(lab, samples):
    assert_refusals_are_predicted(lab, model(samples, "dual-xclr-irregular"), block_sizes=[9, 144])


@pytest.mark.parametrize("suite", [OLD])
def test_old_slurm_does_die_on_a_layout_for_the_new(lab):
    placements = fleet(a=racks(4, 0, 4), b=racks(4, 4, 4))
    with pytest.raises(ControllerDiedError):
        load(lab, placements, slurm_blocks(placements))


def test_awkward_names_load_as_blocks(lab):
    layout = slurm_blocks(awkward_fleet(), [1, 4], slurm_version=lab.version, block_names="rack")
    load(lab, awkward_fleet(), layout)


def test_awkward_names_load_as_a_tree(lab):
    load(lab, awkward_fleet(), slurm_tree(awkward_fleet()))


@pytest.mark.parametrize("join_roots", [False, True])
def test_a_tangled_fabric_loads_and_jobs_span_fabrics_only_if_joined(lab, join_roots):
    paths = ["l1 s1 core", "l1 s2 core", "s1 core", "l2 core", "l3 s3", "l3 s1", "core l1", "island", "island"]
    placements = {f"n{number}": {"fabric": path.split()} for number, path in enumerate(paths)}
    load(lab, placements, slurm_tree(placements, join_roots=join_roots))
    assert lab.refused([7, 8, 9]) == ([] if join_roots else [8, 9])


@only_new
def test_partitions_get_their_topologies_from_yaml(lab):
    placements = awkward_fleet()
    layouts = {"007": slurm_tree(placements), "no": slurm_blocks(placements, [1, 8], block_names="rack"), "any": "flat"}
    partitions = "".join(f"PartitionName=p{name} Nodes=ALL Topology={name}\n" for name in layouts)
    lab.configure(placements, extra=partitions)
    (lab.folder / "topology.yaml").write_text(to_topology_yaml(layouts, cluster_default="no"))
    lab.start()
    assert_loaded(lab, layouts["no"])
    assert_loaded(lab, layouts["007"], "007")
    assert len(lab.would_allocate(len(placements), "--partition=pany")) == len(placements)


UNEVEN = fleet(a=racks(4, 4, 0, 4), b=racks(4, 4, 4), c=racks(0, 4, 4, 4))


@only_new
def test_jobs_that_fit_a_domain_get_one_each(lab):
    load(lab, UNEVEN, slurm_blocks(UNEVEN))
    jobs = [{UNEVEN[host]["domain"] for host in lab.allocate(nodes)} for nodes in (12, 9, 10)]
    assert sorted(map(sorted, jobs)) == [["a"], ["b"], ["c"]]


@only_new
@pytest.mark.parametrize(("nodes", "segment"), [(24, 12), (18, 9), (21, 7), (12, 6), (20, 4)])
def test_segments_stay_inside_domains(lab, nodes, segment):
    load(lab, UNEVEN, slurm_blocks(UNEVEN))
    shares = Counter(UNEVEN[host]["domain"] for host in lab.would_allocate(nodes, f"--segment={segment}"))
    assert shares.total() == nodes
    assert all(share % segment == 0 for share in shares.values())


def test_a_file_that_slurm_has_not_loaded_yet_is_noticed(lab):
    placements = fleet(a=4, b=4, c=4, d=4)
    wanted = slurm_blocks(placements, [4, 16])
    load(lab, placements, slurm_blocks(placements, [4, 8]))
    (lab.folder / "topology.conf").write_text(to_topology_conf(wanted))
    assert mismatches(read_layout(wanted, "layout"), parse_show_topology(lab.show_topology()))
    lab.run("scontrol", "reconfigure")
    assert_loaded(lab, wanted)
