"""The rules of a block layout, held over seeded irregular fleets and over their changes."""

import json
import random
from collections import defaultdict
from itertools import groupby
from math import ceil

import pytest
from ansible_collections.rackwise.fleet.plugins.filter.slurm import slurm_blocks, to_topology_conf
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.plain_layout import plain_layout
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.layout.parse_conf import parse_topology_conf
from unit.slurm.fleets import RandomFleet, counts, fleet, names, racks, refused, seats

FLEETS = 150
HISTORIES = 40
STEPS = 10

VARIANTS = [
    {},
    {"block_sizes": None},
    {"combine_units": True},
    {"spare_hosts": 1},
    {"block_names": "rack"},
    {"block_sizes": None, "combine_units": True, "spare_hosts": 2, "block_names": "rack"},
    {"slurm_version": "24.11"},
    {"slurm_version": "24.11", "block_sizes": None, "combine_units": True},
]


def fleets():
    return (RandomFleet(random.Random(seed)) for seed in range(FLEETS))


def histories(**options):
    """Each step of each history: the placements and layout before it, the fleet after it, and its new layout."""
    for seed in range(HISTORIES):
        site = RandomFleet(random.Random(seed))
        layout = site.layout(**options)
        for __ in range(STEPS):
            before, previous = dict(site.placements), json.loads(json.dumps(layout))
            site.change()
            layout = site.layout(previous, **options)
            yield before, previous, site, layout


def unit(place):
    return place["domain"], place["sub_domain"]


def domain(place):
    return place["domain"]


def hosts_by(key, placements):
    groups = defaultdict(list)
    for host, place in placements.items():
        groups[key(place)].append(host)
    return groups


def positions_by(key, placements, layout):
    seat = seats(layout)
    return {group: sorted({seat[host][0] for host in hosts}) for group, hosts in hosts_by(key, placements).items()}


def widths(layout):
    return [size // layout["sizes"][0] for size in layout["sizes"]]


def assert_units_take_their_own_blocks(placements, layout, spare=0):
    base, taken = layout["sizes"][0], positions_by(unit, placements, layout)
    for name, hosts in hosts_by(unit, placements).items():
        assert len(taken[name]) == max(1, ceil((len(hosts) - spare) / base))
    assert sum(map(len, taken.values())) == sum(map(bool, counts(layout)))
    assert max(counts(layout)) <= base + spare


def assert_domains_have_slots(placements, layout, width):
    slots = [{index // width for index in taken} for taken in positions_by(domain, placements, layout).values()]
    assert all(len(slot) == 1 for slot in slots)
    assert len(set().union(*slots)) == len(slots)


def padded_length(lengths, levels):
    end = 0
    for length in lengths:
        while any(length <= level and end // level != (end + length - 1) // level for level in levels):
            end += 1
        end += length
    return end


def test_a_unit_takes_its_own_blocks_and_the_list_fills_the_top_size():
    for site in fleets():
        layout = site.layout()
        assert_units_take_their_own_blocks(site.placements, layout)
        assert layout["sizes"] == site.sizes
        assert len(layout["blocks"]) % widths(layout)[-1] == 0


def test_slots_are_the_smallest_size_that_holds_the_largest_domain():
    for site in fleets():
        layout = site.layout()
        levels = widths(layout)
        if len(levels) == 1:
            assert 0 not in counts(layout)
            continue
        lengths = defaultdict(list)
        units = hosts_by(unit, site.placements)
        for name in sorted(units, key=lambda name: name[1] or "~"):
            lengths[name[0]].append(ceil(len(units[name]) / site.base))
        largest = max(padded_length(own, levels) for own in lengths.values())
        width = min([level for level in levels if level >= largest] or [ceil(largest / levels[-1]) * levels[-1]])
        assert_domains_have_slots(site.placements, layout, width)
        assert len(layout["blocks"]) == ceil(len(lengths) * width / levels[-1]) * levels[-1]


def test_units_and_domains_that_fit_a_size_do_not_straddle_it():
    for site in fleets():
        # Numbers would take precedence, so the racks lose theirs.
        letters = str.maketrans("0123456789", "abcdefghij")
        placements = {
            host: {**place, "sub_domain": place["sub_domain"] and place["sub_domain"].translate(letters)}
            for host, place in site.placements.items()
        }
        layout = slurm_blocks(placements, site.sizes)
        for level in widths(layout):
            for taken in positions_by(unit, placements, layout).values():
                assert len(taken) > level or taken[0] // level == taken[-1] // level
            for taken in positions_by(domain, placements, layout).values():
                assert taken[-1] - taken[0] >= level or taken[0] // level == taken[-1] // level


def test_numbered_racks_sit_at_their_numbers():
    rng = random.Random(0)
    for __ in range(FLEETS):
        shapes = {name: [*rng.choices([0, 1, 3, 4], k=7), 4] for name in "abc"}
        shapes["a"][:5] = [4] * 5  # so that the slots are eight blocks wide
        layout = slurm_blocks(fleet(**{name: racks(*shape) for name, shape in shapes.items()}), [4, 8, 32])
        assert counts(layout) == shapes["a"] + shapes["b"] + shapes["c"]


def test_near_domains_are_neighbours_whatever_the_order_of_the_input():
    for site in fleets():
        layout = site.layout()
        places = [site.placements[block["hosts"][0]] for block in layout["blocks"] if block["hosts"]]
        for tier in (0, 1):
            switches = [switch for switch, __ in groupby(place["fabric"][tier] for place in places)]
            assert len(switches) == len(set(switches))
        for __, under_one_leaf in groupby(places, lambda place: place["fabric"]):
            numbers = [int(place["domain"][1:]) for place in under_one_leaf]
            assert numbers == sorted(numbers)
        assert slurm_blocks(dict(reversed(site.placements.items())), site.sizes) == layout


def test_inferred_sizes_follow_the_usual_unit():
    rng = random.Random(0)
    for __ in range(FLEETS):
        usual = rng.randint(4, 20)
        sizes = [usual] * rng.randint(3, 6) + [rng.randint(1, usual - 1) for __ in range(2)]
        assert slurm_blocks(fleet(**{f"d{index}": size for index, size in enumerate(sizes)}))["sizes"] == [usual]


def test_a_covering_size_is_added_only_to_refuse_fewer_jobs():
    for length in range(5, 20):
        layout = slurm_blocks(fleet(**{f"d{index}": 4 for index in range(length)}), [4, 16], slurm_version="24.11")
        assert len(layout["sizes"]) == (3 if length % 4 else 2)
        assert refused(layout) == []


def test_combined_units_leave_no_block_open_to_a_later_one():
    for site in fleets():
        size = {name: len(hosts) for name, hosts in hosts_by(unit, site.placements).items()}
        layout = site.layout(combine_units=True)
        blocks = [{unit(site.placements[host]) for host in block["hosts"]} for block in layout["blocks"]]
        small = [units for units in blocks if units and all(size[name] < site.base for name in units)]
        assert all(len(units) < 2 or units in small for units in blocks)
        for index, units in enumerate(small):
            room = site.base - sum(size[name] for name in units)
            [own_domain] = {name[0] for name in units}
            assert room >= 0
            assert all(size[name] > room for later in small[index + 1 :] for name in later if name[0] == own_domain)


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_every_step_of_a_history_is_sound_and_settled(options):
    for __, __, site, layout in histories(**options):
        assert sorted(host for block in layout["blocks"] for host in block["hosts"]) == sorted(site.placements)
        assert len(set(names(layout))) == len(layout["blocks"])
        assert all(len({domain(site.placements[host]) for host in block["hosts"]}) < 2 for block in layout["blocks"])
        if "slurm_version" in options:
            assert min(counts(layout)) >= layout["sizes"][0]
        else:
            assert len(layout["blocks"]) % widths(layout)[-1] == 0
            if len(layout["sizes"]) > 1:
                assert_domains_have_slots(site.placements, layout, layout["slot_width"])
            if "combine_units" not in options:
                assert_units_take_their_own_blocks(site.placements, layout, options.get("spare_hosts", 0))
        assert site.layout(layout, **options) == {**layout, "moves": []}


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_the_moves_are_exactly_the_hosts_that_moved(options):
    compared = slice(1, 2) if "slurm_version" in options else slice(2)  # old Slurm can't keep positions
    for __, previous, __, layout in histories(**options):
        old, new = seats(previous), seats(layout)
        moved = {
            (host, old[host][1], new[host][1])
            for host in old.keys() & new
            if old[host][compared] != new[host][compared]
        }
        told = {(host, move["old_block"], move["new_block"]) for move in layout["moves"] for host in move["hosts"]}
        assert told == moved
        assert all(move["reason"] for move in layout["moves"])


@pytest.mark.parametrize("options", [{}, {"block_sizes": None}, {"block_names": "rack"}], ids=str)
def test_unchanged_hosts_stay_unless_their_unit_must_give_up_a_block(options):
    for before, previous, site, layout in histories(**options):
        old, new = seats(previous), seats(layout)
        most = max(map(len, positions_by(domain, site.placements, layout).values()))
        fits = most <= previous["slot_width"] and layout["slot_width"] == previous["slot_width"]
        for hosts in hosts_by(unit, site.placements).values():
            stayers = [host for host in hosts if host in before and unit(before[host]) == unit(site.placements[host])]
            if len({old[host] for host in stayers}) <= ceil(len(hosts) / layout["sizes"][0]):
                assert all(new[host][1] == old[host][1] for host in stayers)
                assert not fits or all(new[host] == old[host] for host in stayers)
        if site.placements.keys() < before.keys():
            assert (layout["sizes"], layout["slot_width"]) == (previous["sizes"], previous["slot_width"])


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_the_installed_file_serves_as_previous(options):
    for site in fleets():
        text = to_topology_conf(site.layout(**options))
        again = site.layout(plain_layout(parse_topology_conf(text)), **options)
        assert again["moves"] == []
        assert to_topology_conf(again) == text


def test_compacting_gives_the_fresh_layout():
    for __, previous, site, __ in histories():
        assert {**site.layout(previous, compact=True), "moves": []} == site.layout()
