"""The choice of pairs, on a seeded model of a fabric that knows where its faults are."""

import random
from collections import Counter
from dataclasses import replace

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.acceptance.rounds.campaign import Campaign
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.acceptance.rounds.records import (
    Defect,
    Entrant,
    Standard,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.acceptance.rounds.turns import Turn, TurnReply

LINE_RATE = 390


class Fabric:
    """Leaves of these sizes on each rail. As in a fat tree, the receiver's position chooses the uplink at both ends."""

    def __init__(self, sizes, rails=1, floor=None, seed=0, across=1.0):
        self.random, self.across, self.uplinks = random.Random(seed), across, max(sizes)
        self.places = {f"h{leaf}-{slot}": (leaf, slot) for leaf, size in enumerate(sizes) for slot in range(size)}
        standard = Standard("bw", "", "Gb/s", floor, 0.1)
        self.entrants = tuple(
            Entrant(host, standard, rail, f"leaf{leaf}-r{rail}", device=f"mlx5_{rail}", guid=f"{host}/{rail}")
            for host, (leaf, __) in self.places.items()
            for rail in range(rails)
        )
        self.slow_senders, self.slow_receivers, self.slow_uplinks, self.without_tool = set(), set(), set(), set()
        self.slow_once = set()

    def spoil(self, host, rail=0):
        self.slow_senders.add((host, rail))
        self.slow_receivers.add((host, rail))

    def measure(self, trial, rail):
        if lacking := self.without_tool & {trial.client, trial.server}:
            return replace(trial, problem=f"no tool on {min(lacking)}")
        (home, __), (away, slot) = self.places[trial.client], self.places[trial.server]
        crossed = {(leaf, uplink, rail) for leaf in (home, away) for uplink in (slot % self.uplinks, "all")}
        is_slow = (
            (trial.client, rail) in self.slow_senders
            or (trial.server, rail) in self.slow_receivers
            or (home != away and crossed & self.slow_uplinks)
            or trial.client in self.slow_once
        )
        self.slow_once.discard(trial.client)
        share = (0.5 if is_slow else 1) * (1 if home == away else self.across)
        return replace(trial, figure=LINE_RATE * share * self.random.uniform(0.97, 1))

    def run(self):
        campaign = Campaign(self.entrants)
        while rounds := campaign.next_rounds():
            trials = [trial for each in rounds for trial in each.trials]
            assert max(Counter(trial.client for trial in trials).values()) == 1
            assert max(Counter(trial.server for trial in trials).values()) == 1
            assert all(trial.client != trial.server for trial in trials)
            done = (replace(each, trials=tuple(self.measure(one, each.rail) for one in each.trials)) for each in rounds)
            campaign = replace(campaign, rounds=(*campaign.rounds, *done))
        self.campaign, self.objections = campaign, list(campaign.objections())
        self.rounds = Counter(each.rail for each in campaign.rounds)
        return {(each.gravity, each.part, *each.hosts) for each in self.objections if each.gravity != "note"}

    def behind(self, leaf):
        return [host for host, place in self.places.items() if place[0] == leaf]


def test_a_healthy_fabric_takes_two_rounds_for_each_rail_and_loads_every_port_both_ways():
    fabric = Fabric([32] * 32, rails=2)
    assert fabric.run() == set()
    assert (fabric.objections, fabric.rounds) == ([], {0: 2, 1: 2})
    for each in fabric.campaign.rounds:
        assert {trial.client for trial in each.trials} == {trial.server for trial in each.trials} == {*fabric.places}
        crossing = {fabric.places[trial.client][0] != fabric.places[trial.server][0] for trial in each.trials}
        assert crossing == {each.stage == "across"}


@pytest.mark.parametrize("seed", range(12))
def test_one_bad_adapter_among_1024_hosts_is_named_in_four_rounds(seed):
    fabric = Fabric([32] * 32, seed=seed)
    host = fabric.random.choice(sorted(fabric.places))
    for side in [[fabric.slow_senders], [fabric.slow_receivers], [fabric.slow_senders, fabric.slow_receivers]][
        seed % 3
    ]:
        side.add((host, 0))
    assert fabric.run() == {("fail", "mlx5_0", host)}
    assert [each.serial for each in fabric.objections] == [f"{host}/0"]
    assert fabric.rounds[0] <= 4


@pytest.mark.parametrize("seed", range(12))
def test_one_bad_uplink_among_1024_hosts_is_named_in_four_rounds(seed):
    fabric = Fabric([32] * 32, seed=seed)
    leaf = fabric.random.randrange(32)
    fabric.slow_uplinks.add((leaf, fabric.random.randrange(32) if seed % 3 else "all", 0))
    assert fabric.run() == {("fail", f"uplink of leaf{leaf}-r0", *fabric.behind(leaf))}
    assert len(fabric.objections) == 1
    assert fabric.rounds[0] <= 4


@pytest.mark.parametrize("sizes", [[3], [4], [5], [2, 2], [2, 7], [3, 3, 3], [2, 2, 2, 9], [18, 17]])
def test_any_bad_adapter_of_a_small_fleet_is_named_alone(sizes):
    for host in Fabric(sizes).places:
        fabric = Fabric(sizes)
        fabric.spoil(host)
        assert fabric.run() == {("fail", "mlx5_0", host)}


def test_a_bad_adapter_and_a_bad_uplink_are_told_apart():
    fabric = Fabric([8] * 6, rails=2)
    fabric.spoil("h1-3", 1)
    fabric.slow_uplinks.add((4, 2, 1))
    assert fabric.run() == {("fail", "mlx5_1", "h1-3"), ("fail", "uplink of leaf4-r1", *fabric.behind(4))}
    assert fabric.rounds[0] == 2


def test_a_host_alone_on_its_leaf_is_named_with_both_causes():
    fabric = Fabric([1] * 5)
    fabric.spoil("h2-0")
    assert fabric.run() == {("fail", "mlx5_0", "h2-0")}
    assert "The link or an uplink of leaf2-r0 is slow" in fabric.objections[0].message


def test_a_leaf_on_which_every_link_is_slow_is_one_finding():
    fabric = Fabric([4] * 4)
    for host in fabric.behind(2):
        fabric.spoil(host)
    assert fabric.run() == {("fail", "leaf2-r0", *fabric.behind(2))}


def test_a_delivery_that_is_slow_throughout_fails_only_by_a_floor():
    for floor, gravities in ((None, set()), (LINE_RATE + 1, {"fail"})):
        fabric = Fabric([4, 4], floor=floor)
        assert {each[0] for each in fabric.run()} == gravities
    assert {host for each in fabric.objections for host in each.hosts} == {*fabric.places}


def test_less_bandwidth_across_the_spine_by_design_is_only_noted():
    fabric = Fabric([8] * 4, across=0.5)
    assert fabric.run() == set()
    assert "declare a floor" in fabric.objections[0].message


def test_between_two_leaves_the_uplink_cannot_be_pinned_on_one():
    for floor, gravity in ((None, "incomplete"), (350, "fail")):
        fabric = Fabric([4, 4], rails=4, floor=floor)
        fabric.slow_uplinks.add((0, "all", 2))
        assert fabric.run() == {(gravity, "uplinks of leaf0-r2, leaf1-r2", *fabric.places)}


def test_a_flow_that_is_slow_once_fails_nobody():
    fabric = Fabric([6, 6])
    fabric.slow_once.add("h0-2")
    assert fabric.run() == set()
    assert [each.hosts for each in fabric.objections] == [("h0-2",)]


def test_a_host_without_the_tool_is_incomplete_and_its_partner_passes():
    fabric = Fabric([4, 4])
    fabric.without_tool.add("h1-1")
    assert fabric.run() == {("incomplete", "mlx5_0", "h1-1")}
    assert "no tool on h1-1" in fabric.objections[0].message


@pytest.mark.parametrize(("sizes", "lacking"), [([1], 0), ([2], 1), ([1, 1], 1), ([3, 3], 6), ([1, 1, 1], 3)])
def test_a_port_that_was_never_measured_is_never_a_pass(sizes, lacking):
    fabric = Fabric(sizes)
    fabric.without_tool.update(list(fabric.places)[:lacking])
    found = fabric.run()
    assert {each[0] for each in found} == {"incomplete"}
    assert {host for each in found for host in each[2:]} == {*fabric.places}


@pytest.mark.parametrize("seed", range(150))
def test_whatever_is_wrong_no_bad_port_passes_and_no_good_one_is_blamed(seed):
    chance = random.Random(seed)
    fabric = Fabric([chance.randint(1, 6) for __ in range(chance.randint(1, 5))], floor=350, seed=seed)
    bad = set(chance.sample(sorted(fabric.places), chance.randint(0, min(4, len(fabric.places)))))
    for host in bad:
        chance.choice([fabric.slow_senders, fabric.slow_receivers]).add((host, 0))
    assert {host for each in fabric.run() for host in each[2:]} >= bad
    assert {
        host for each in fabric.objections if "also with a good partner" in each.message for host in each.hosts
    } <= bad


def take_turns(fabric, leaves_at):
    """``leaves_at`` has the turn at which a host stops answering. A client ends at its first poll."""
    turn, clock = Turn("run", Campaign(fabric.entrants)), 0
    while turn.phase != "done":
        replies, clock = {}, clock + 5
        for host, order in turn.orders().items():
            planned = [trial for each in turn.rounds for trial in each.trials if trial.client == host]
            if turn.number >= leaves_at.get(host, 1000):
                replies[host] = TurnReply("it became unreachable")
            elif order.is_client and order.phase == "poll":
                replies[host] = TurnReply(trial=fabric.measure(planned[0], order.own.rail))
            else:
                assert order.phase != "start" or order.at > clock  # a turn takes 5, so all start together
                replies[host] = TurnReply(is_running=order.is_client and order.phase == "start")
        turn = replace(turn.after(replies, clock), began=clock)
    return {(each.gravity, *each.hosts) for each in turn.campaign.objections() if each.gravity != "note"}


@pytest.mark.parametrize("turn", range(7))
def test_a_host_that_drops_out_at_any_turn_costs_only_itself(turn):
    assert take_turns(Fabric([4, 4, 4]), {"h1-2": turn}) == {("incomplete", "h1-2")}


def test_tests_on_one_node_are_judged_by_floor_peers_and_the_tools_word():
    fast, other = Standard("nccl", "h100", "GB/s", 400, 0.1), Standard("nccl", "a100", "GB/s", None, 0.1)
    results = {
        "a": {"figure": 480},
        "b": {"figure": 478},
        "c": {"figure": 410},
        "d": {"figure": 390},
        "e": {"defects": (Defect("wrong values", "GPU 3", "S3"),)},
        "f": {"problem": "no such program"},
        "old": {"figure": 230},
    }
    campaign = Campaign(tuple(Entrant(host, other if host == "old" else fast) for host in results))
    rounds = [
        replace(each, trials=tuple(replace(one, **results[one.client]) for one in each.trials))
        for each in campaign.next_rounds()
    ]
    campaign = replace(campaign, rounds=tuple(rounds))
    assert campaign.next_rounds() == []
    assert {each.hosts[0]: (each.gravity, each.message) for each in campaign.objections()} == {
        "c": ("fail", "It is slow: 410 GB/s, where its peers reach 480 GB/s"),
        "d": ("fail", "It is slow: 390 GB/s, where the floor is 400 GB/s and its peers reach 480 GB/s"),
        "e": ("fail", "wrong values"),
        "f": ("incomplete", "It could not be measured: no such program"),
        "old": ("note", "Its figure was not judged: it has no floor and no peer"),
    }


def test_a_spine_that_carries_nothing_fails_without_a_floor():
    fabric = Fabric([4, 4], across=0)
    assert fabric.run() == {("fail", "uplinks of leaf0-r0, leaf1-r0", *fabric.places)}
    assert "gave 0 Gb/s. " in fabric.objections[0].message


@pytest.mark.parametrize(("floor", "gravities"), [(None, ["fail"] * 2), (0, [])])
def test_a_figure_of_zero_passes_only_if_the_floor_allows_it(floor, gravities):
    campaign = Campaign(tuple(Entrant(host, Standard("own", "", floor=floor)) for host in "ab"))
    (planned,) = campaign.next_rounds()
    done = replace(planned, trials=tuple(replace(each, figure=0.0) for each in planned.trials))
    assert [each.gravity for each in replace(campaign, rounds=(done,)).objections()] == gravities


@pytest.mark.parametrize(("rails", "floor", "is_noted"), [(1, None, True), (2, None, False), (1, 100, False)])
def test_a_single_pair_is_not_its_own_peer(rails, floor, is_noted):
    fabric = Fabric([2], rails, floor)
    fabric.run()
    noted = [each.hosts for each in fabric.objections if "not judged" in each.message]
    assert noted == [("h0-0", "h0-1")] * is_noted
