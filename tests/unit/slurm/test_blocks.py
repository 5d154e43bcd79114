"""Block layouts, case by case."""

import pytest
from ansible.errors import AnsibleFilterError
from ansible_collections.rackwise.fleet.plugins.filter.slurm import slurm_blocks, to_topology_conf
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.refusals import refused_job_sizes
from unit.slurm.fleets import counts, fleet, model, names, racks, refused, seats, settings

BY_RACK_NUMBER = {"block_name_pattern": r"-r(?P<rack>\d+)-", "block_name_format": "rack${rack}"}


def test_the_irregular_sample_has_placeholders_where_its_racks_are_absent(samples):
    placements = model(samples, "dual-xclr-irregular")
    layout = slurm_blocks(placements, [9, 144])
    assert len(layout["blocks"]) == 32
    assert [number for number, count in enumerate(counts(layout), start=1) if not count] == [3, 13, 27]
    assert layout["refused_job_sizes"] == [[132, 144]]
    assert slurm_blocks(placements) == layout


def test_the_large_sample_gives_topographs_file(samples):
    naming = {"block_name_pattern": "^srv([0-9]{2})", "block_name_format": "rack${1}"}
    layout = slurm_blocks(model(samples, "large"), "8,16,32", **naming)
    assert settings(to_topology_conf(layout)) == settings((samples / "topology/slurm/large.block.conf").read_text())
    assert refused(layout) == []


@pytest.mark.parametrize(
    ("placements", "options", "expected"),
    [
        pytest.param(fleet(a=9, b=4), {"block_sizes": 4}, [4, 4, 1, 4], id="one size needs no slots"),
        pytest.param(fleet(a=racks(4, 4), b=racks(2, 2, 2, 2)), {}, [4, 4, 0, 0, 2, 2, 2, 2], id="slots count blocks"),
        pytest.param(fleet(a=racks(4, 4), b=racks(4, 4)), {}, [4, 4, 0, 0] * 2, id="domains share no group"),
        pytest.param(fleet(a=racks(4, 4), b=6), {}, [4, 4, 0, 0, 4, 2, 0, 0], id="mixed"),
        pytest.param(fleet(a=20, b=4), {}, [4] * 5 + [0] * 3 + [4] + [0] * 7, id="beyond the top size"),
        pytest.param(fleet(a=4, b=4), {"domain_size": 8}, [4, 0, 4, 0], id="domain_size"),
        pytest.param(fleet(a={"p": 4, "q": 8}), {"block_sizes": [4, 8, 16]}, [4, 0, 4, 4], id="no straddling"),
        pytest.param(fleet(a={"r0": 1, "r2": 2}), {}, [1, 0, 2, 0], id="numbers from zero"),
        pytest.param(fleet(a={"r1": 6, "r3": 3}), {}, [4, 2, 0, 3], id="numbers after a split unit"),
        pytest.param(fleet(a={"r17": 1, "r19": 2}), {}, [1, 2, 0, 0], id="numbers that do not fit"),
        pytest.param(fleet(a={"r1": 1, "s3": 2}), {}, [1, 2, 0, 0], id="names that differ otherwise"),
        pytest.param(fleet(a=racks(3, 2, 1, 2)), {"combine_units": True}, [4, 4, 0, 0], id="combining looks ahead"),
        pytest.param(fleet(a=2, b=2), {"combine_units": True}, [2, 2, 0, 0], id="domains are never combined"),
        pytest.param(fleet(a=racks(5, 6)), {"spare_hosts": 1}, [5, 4, 2, 0], id="spare hosts"),
        pytest.param(fleet(b=1, c=2), {"slots": ["c", "a", "b"]}, [2, 0, 1, 0], id="declared domains"),
        pytest.param(
            fleet(a={"a.r1": 1, "r2": 2, "r9": 3}),
            {"slots": {"a": ["r2", "r3", "r1"]}},
            [2, 0, 1, 3],
            id="declared racks",
        ),
    ],
)
def test_shapes(placements, options, expected):
    assert counts(slurm_blocks(placements, **{"block_sizes": [4, 16], **options})) == expected


@pytest.mark.parametrize(
    ("placements", "sizes"),
    [
        (fleet(a=4, b=4, c=4, d=4, e=4, f=4), [4]),
        (fleet(a=18, b=17, c=18), [18]),
        (fleet(a=18, b=1, c=1, d=1, e=18), [18]),
        (fleet(a=racks(9, 9, 7), b=racks(9, 9)), [9, 36]),
    ],
)
def test_inferred_sizes(placements, sizes):
    assert slurm_blocks(placements)["sizes"] == sizes


def test_domains_follow_the_fabric_and_not_their_spelling():
    spines = {"1f": "west", "2e": "east", "9a": "west", "c4": "east"}
    placements = {f"n{domain}": {"domain": domain, "fabric": [domain, spine]} for domain, spine in spines.items()}
    assert [block["domain"] for block in slurm_blocks(placements, [1, 2])["blocks"]] == ["1f", "9a", "2e", "c4"]


def test_hosts_without_a_sub_domain_form_a_unit_with_one_warning():
    layout = slurm_blocks(fleet(a={"r1": 4, None: 3}), [4, 8])
    assert counts(layout) == [4, 3]
    [warning] = layout["warnings"]
    assert "a-x-n[01-03]" in warning


def test_hosts_without_a_domain_are_listed():
    layout = slurm_blocks({**fleet(a=2), "login": {"rack": "r1"}, "nas": None})
    assert layout["left_out"] == ["login", "nas"]
    assert "login,nas" in layout["warnings"][0]


@pytest.mark.parametrize(
    ("placements", "options", "cause"),
    [
        ({}, {}, "no host has an accelerator domain"),
        ({"n1": {"fabric": ["leaf"]}}, {}, "no host has an accelerator domain"),
        ({"n 1": {"domain": "a"}}, {}, "'n 1'"),
        ({"n1": {"domain": "a"}, "n2": {"domain": ["a"]}}, {}, r"placements\[n2\].domain"),
        ({"n1": {"domain": 1}, "n2": {"domain": True}}, {}, r"placements\[n2\].domain"),
        (fleet(a=9), {"block_sizes": 4, "domain_size": 8}, "domain a takes 3 blocks of 4, so it needs at least 12"),
        (fleet(a=1), {"domain_size": 10**9}, "over 1,000,000 blocks"),
        (fleet(a=1), {"slurm_version": "22.05"}, "blocks need Slurm 24.05 or later"),
        (fleet(a=1), {"slurm_version": "23.11.10"}, "the layout is for 23.11"),
    ],
)
def test_refusals_name_their_cause(placements, options, cause):
    with pytest.raises(AnsibleFilterError, match=cause):
        slurm_blocks(placements, **options)


class TestPrevious:
    full = fleet(b={"ash": 4, "elm": 4, "oak": 4}, c={"ash": 4, "elm": 4})

    def test_a_rack_and_a_domain_leave_and_return_to_their_places(self):
        first = slurm_blocks(self.full)
        reduced = slurm_blocks(fleet(c={"elm": 4}), previous=first)
        assert counts(reduced) == [0, 0, 0, 0, 0, 4, 0, 0]
        assert slurm_blocks(self.full, previous=reduced) == first

    def test_arrivals_do_not_take_the_place_of_the_absent(self):
        layout = slurm_blocks(fleet(a=1, b={"box": 2, "elm": 4, "oak": 4}), previous=slurm_blocks(self.full))
        assert counts(layout) == [0, 4, 4, 2, 0, 0, 0, 0, 1, 0, 0, 0]

    def test_a_full_slot_gives_up_a_placeholder_before_it_widens(self):
        layout = slurm_blocks(fleet(a={"r1": 4, "r7": 3}), previous=slurm_blocks(fleet(a=racks(4, 4))))
        assert (counts(layout), layout["moves"]) == ([4, 3], [])

    def test_wider_slots_keep_the_names_and_say_which_blocks_shift(self):
        first = slurm_blocks(fleet(a=racks(4, 4), b=racks(4, 4)))
        layout = slurm_blocks(fleet(a=racks(4, 4, 4), b=racks(4, 4)), previous=first)
        assert (layout["sizes"], counts(layout)) == ([4, 16], [4, 4, 4, 0, 4, 4, 0, 0])
        assert all(seats(layout)[host][1] == name for host, (__, name) in seats(first).items())
        assert [move["new_block"] for move in layout["moves"]] == ["block003", "block004"]
        assert "4 blocks wide, not 2" in layout["moves"][0]["reason"]

    def test_a_unit_that_shrinks_gives_up_its_emptiest_block(self):
        placements = fleet(a=8)
        first = slurm_blocks(placements, 4)
        layout = slurm_blocks({host: placements[host] for host in list(placements)[3:7]}, 4, first)
        assert counts(layout) == [0, 4]
        assert [(move["hosts"], move["reason"]) for move in layout["moves"]] == [
            (["a-x-n04"], "the unit now takes fewer blocks")
        ]

    def test_a_renamed_domain_keeps_its_blocks(self):
        first = slurm_blocks(self.full)
        renamed = {host: {**place, "domain": place["domain"].replace("b", "z")} for host, place in self.full.items()}
        assert seats(slurm_blocks(renamed, previous=first)) == seats(first)

    def test_the_inferred_size_grows_when_missing_hosts_turn_up(self):
        layout = slurm_blocks(fleet(a=18, b=18), previous=slurm_blocks(fleet(a=17, b=17)))
        assert (layout["sizes"], layout["moves"]) == ([18], [])

    def test_compacting_closes_gaps_and_says_so(self):
        layout = slurm_blocks(fleet(b=4), previous=slurm_blocks(fleet(a=4, b=4)), compact=True)
        assert (names(layout), layout["moves"][0]["reason"]) == (["block001"], "compact is set")


class TestNames:
    def test_by_rack(self):
        layout = slurm_blocks(fleet(a=racks(4, 0, 4), b=racks(4), c=4), [4, 16], block_names="rack")
        assert names(layout)[:5] == ["r1", "block002", "r3", "block004", "r1-2"]
        assert names(layout)[8] == "c"

    def test_a_format_works_with_split_and_combined_units(self):
        layout = slurm_blocks(fleet(a=racks(8, 2, 2)), 4, combine_units=True, **BY_RACK_NUMBER)
        assert (names(layout), layout["warnings"]) == (["rack1", "rack1-2", "rack2_rack3"], [])

    def test_a_block_with_two_names_is_reported_and_stops_nothing(self):
        sound = fleet(a=racks(3), b=racks(0, 3))
        odd = {**sound, "a-r7-n01": sound["a-r1-n01"]}
        fresh = slurm_blocks(odd, 4, **BY_RACK_NUMBER)
        assert names(fresh) == ["block001", "rack2"]
        [warning] = fresh["warnings"]
        assert "a/r1" in warning
        assert "rack1, rack7" in warning
        kept = slurm_blocks(odd, 4, slurm_blocks(sound, 4, **BY_RACK_NUMBER), **BY_RACK_NUMBER)
        assert (names(kept), kept["warnings"]) == (["rack1", "rack2"], [warning])

    def test_hosts_that_do_not_match_are_reported_together(self):
        layout = slurm_blocks(fleet(a=racks(2), b=2, c=2), **BY_RACK_NUMBER)
        assert names(layout) == ["rack1", "block002", "block003"]
        [warning] = layout["warnings"]
        assert "b-x-n[01-02],c-x-n[01-02]" in warning

    def test_asking_for_other_names_renames(self):
        placements = fleet(a=racks(4, 4))
        layout = slurm_blocks(placements, previous=slurm_blocks(placements), block_names="rack")
        assert (names(layout), len(layout["moves"])) == (["r1", "r2"], 2)


class TestOldSlurm:
    def test_a_regular_fleet_gives_up_nothing(self):
        placements = fleet(a=racks(4, 4), b=racks(4, 4))
        old = slurm_blocks(placements, slurm_version="24.11")
        assert (to_topology_conf(old), old["given_up"]) == (to_topology_conf(slurm_blocks(placements)), [])

    def test_a_short_domain_lowers_the_sizes_until_its_host_returns(self):
        short = slurm_blocks(fleet(a=18, b=17), [18, 36], slurm_version="24.11")
        assert (short["sizes"], counts(short)) == ([17, 34], [18, 17])
        assert "17, not 18" in short["given_up"][0]
        assert slurm_blocks(fleet(a=18, b=18), None, short, "24.11")["sizes"] == [18, 36]

    def test_a_remainder_joins_its_units_last_block(self):
        layout = slurm_blocks(fleet(a=9, b=4), 4, slurm_version="24.11")
        assert (layout["sizes"], counts(layout), len(layout["given_up"])) == ([4], [4, 5, 4], 1)

    def test_a_size_that_would_mix_domains_is_dropped(self):
        layout = slurm_blocks(fleet(a=racks(4, 4, 4), b=racks(4, 4, 4)), [4, 16], slurm_version="24.11")
        assert (layout["sizes"], counts(layout)) == ([4], [4] * 6)
        assert "block size 16 is left out" in layout["given_up"][1]


# Observed on Slurm 26.05.5.
@pytest.mark.parametrize(
    ("blocks", "sizes", "expected"),
    [
        ([4, 4, 4, 0] * 2, [4, 16], [(13, 16)]),
        ([4, 4, 4, 0] * 3, [4, 16], [(13, 32)]),
        ([4] * 6, [4, 8, 16], [(17, 24)]),
        ([4] * 9, [4, 16], [(33, 36)]),
        ([4] * 7, [4], []),
        ([4] * 7, [4, 16, 64], []),
        ([4] * 5 + [0] * 3, [4, 16], []),
        ([18] * 72, [18, 144, 1152], [(1153, 1296)]),
        ([3] * 4, [4, 8], [(4, 4), (7, 8)]),
        ([1, 0, 1, 1, 1, 1, 1, 1, 1, 2, 1, 0, 1], [1, 4, 16], [(8, 12)]),
        ([2, 0, 3, 2, 3, 2, 2, 0, 0, 3, 0, 4, 2, 0], [2, 4, 16], [(15, 23)]),
    ],
)
def test_refused_job_sizes(blocks, sizes, expected):
    assert list(refused_job_sizes(blocks, sizes)) == expected
