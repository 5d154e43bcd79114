"""Whose value a variable has, and what becomes of a name that is not known."""

import itertools

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.checking import check_variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.topology import plan_topology
from support.engine import PretendRun

SIZES = {"slurm_block_sizes": [2, 8]}


@pytest.mark.parametrize("order", list(itertools.permutations("abc")), ids="".join)
@pytest.mark.parametrize("limit", [None, ["a"], ["b"]])
def test_hosts_that_do_not_set_a_fleets_variable_have_no_say(tmp_path, order, limit):
    hosts = {host: SIZES if host == "b" else {} for host in order}
    assert PretendRun(tmp_path, hosts, limit=limit).task().variables.slurm_block_sizes == (2, 8)


def test_two_values_are_refused_with_a_host_of_each(tmp_path):
    run = PretendRun(tmp_path, {"a": {}, "b": SIZES, "c": SIZES, "d": {"slurm_block_sizes": [4]}}, limit=["a"])
    assert run.once(check_variables)["msg"] == (
        "rackwise_slurm_block_sizes is one value for the whole fleet, but b has [2, 8] and d has [4]"
    )


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("slurm_block_sizes", [2, 8], "[2,8]"),
        ("slurm_block_sizes", [2, 8], "2,8"),
        ("slurm_block_sizes", [2, 8], (2, 8)),
        ("slurm_nodes", True, "yes"),
        ("slurm_compact", True, "yes"),
        ("topology_forget", "n[1-2]", ["n2", "n1"]),
    ],
)
def test_two_spellings_of_one_value_agree(tmp_path, name, one, other):
    assert "failed" not in PretendRun(tmp_path, {"a": {name: one}, "b": {name: other}}).once(check_variables)


def test_the_play_decides_where_it_sets_the_variable(tmp_path):
    run = PretendRun(
        tmp_path, {"a": SIZES, "b": {"slurm_block_sizes": [4]}}, given={"slurm_block_sizes": [16]}, play="a"
    )
    assert run.task().variables.slurm_block_sizes == (16,)


def test_a_roles_default_has_no_say_unless_a_host_chose_it_too(tmp_path):
    hosts, defaults = {"a": {}, "b": {"slurm_topology": "tree"}}, {"slurm_topology": "auto"}
    assert PretendRun(tmp_path, hosts, defaults=defaults).task().variables.slurm_topology == "tree"
    with pytest.raises(RackwiseError, match="a has 'auto' and b has 'tree'"):
        assert PretendRun(tmp_path, {**hosts, "a": defaults}, defaults=defaults).task().variables.slurm_topology


def test_a_host_outside_the_fleet_is_told_that_it_has_no_say_except_as_slurms_controller(tmp_path):
    run = PretendRun(tmp_path, {"ctl": SIZES, "a": {}}, given={"fleet_hosts": "a"})
    assert run.task("ctl").variables.slurm_block_sizes is None
    assert [each.partition(":")[0] for each in run.warnings] == [
        "rackwise_slurm_block_sizes, on ctl, is not the fleet's value"
    ]
    task = run.task("ctl")
    task.scopes.act_for_the_fleet()
    assert task.variables.slurm_block_sizes == (2, 8)


def test_a_play_on_the_implicit_localhost_may_set_a_fleets_variable_as_a_fact(tmp_path):
    run = PretendRun(tmp_path, {"a": {}, "localhost": SIZES})
    run.matching = lambda pattern: ["a"]
    assert (run.task("localhost").variables.slurm_block_sizes, run.warnings) == ((2, 8), [])


def test_a_plays_variables_reach_its_own_hosts_and_from_slurms_controller_all(tmp_path):
    hosts = {"a": {}, "b": {}, "c": {"rack": "own"}}
    task = PretendRun(tmp_path, hosts, given={"rack": "play"}, play="a,b", limit=["a"]).task()
    assert [task.scopes.of(host).rack for host in "abc"] == ["play", "play", "own"]
    task.scopes.act_for_the_fleet()
    assert task.scopes.of("c").rack == "play"


@pytest.mark.parametrize("step", [check_variables, plan_topology])
def test_one_inventory_holds_two_fleets_if_a_run_takes_one(tmp_path, step):
    hosts = {"a": {"fleet_hosts": "a", **SIZES}, "b": {"fleet_hosts": "b", "slurm_block_sizes": [4]}}
    message = PretendRun(tmp_path, hosts).once(step)["msg"]
    assert "rackwise_fleet_hosts must be the same for all hosts, but differs between a and b" in message
    run = PretendRun(tmp_path, hosts, limit=["b"])
    assert ("failed" in run.once(step), run.task().variables.slurm_block_sizes, run.warnings) == (False, (4,), [])


def test_an_unknown_name_gets_one_warning_with_the_nearest_name(tmp_path):
    typo = {"expected": {}, "gpu": {}, "record": {}, "stats_health_7": {}}
    run = PretendRun(tmp_path, {"n0": {}, "n1": typo, "n2": typo})
    assert not any("failed" in run.once(step) for step in (check_variables, plan_topology))
    assert run.warnings == [
        "rackwise_expected, on n[1-2], is not a variable of rackwise.fleet; did you mean rackwise_expect?"
    ]
    assert PretendRun(tmp_path, run.hosts, given={"strict_variables": "true"}).once(check_variables) == {
        "failed": True,
        "msg": run.warnings[0],
    }


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"lldp": "maybe"}, "b: rackwise_lldp: expected true or false"),
        ({"expect": {"gpu": {"cuont": 8}}}, "b: rackwise_expect.gpu: unknown key 'cuont'"),
        ({"report_stale_hours": 0}, "b: rackwise_report_stale_hours: expected a whole number"),
        ({"kubernetes_labeler": "job"}, "b: rackwise_kubernetes_labeler_node must name"),
    ],
)
def test_a_bad_value_is_refused_with_its_host(tmp_path, variables, message):
    assert PretendRun(tmp_path, {"a": {}, "b": variables}).once(check_variables)["msg"].startswith(message)


def test_batches_that_a_group_sets_are_not_ignored_in_silence(tmp_path):
    run = PretendRun(tmp_path, {"a": {"serial": 5}})
    run.once(check_variables)
    assert [each.partition(",")[0] for each in run.warnings] == ["rackwise_serial is not used"]
