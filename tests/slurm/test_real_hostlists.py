"""Our hostlists against ``scontrol show hostnames``."""

import random

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.hostlist import expand, fold


def test_slurm_expands_what_we_fold(lab):
    lab.configure(["n1"])
    rng = random.Random(0)
    names = []
    for __ in range(400):
        stem, width = rng.choice(["n", "", "r1n", "a-0.", "n0x"]), rng.randint(1, 4)
        first = rng.choice([0, 7, 97, 998, 2**32 - 2, 10**19 - 6])
        names += [f"{stem}{number:0{width}}" for number in range(first, first + rng.randint(1, 5))]
    assert lab.hostnames(fold(names)) == names


def test_slurm_expands_a_run_beyond_its_longest_range(lab):
    lab.configure(["n1"])
    names = [f"n{number}" for number in range(70_000)]
    assert lab.hostnames(fold(names)) == names


def test_we_expand_as_slurm_does(lab):
    lab.configure(["n1"])
    for text in ["n[8-011]", "n[008-11]", "r[1-2]n[01-02]", "n[1-2]-ib", "n1 n2,,n1", "[9-11],n[1,03]", "n[1-2][3-4]"]:
        assert expand(text) == lab.hostnames(text)
    three = "a[1-2]b[1-2]c[1-2]"  # for which Slurm has an order of its own
    assert expand(three) == sorted(lab.hostnames(three))
