"""The ``incidents`` filter."""

import pytest
from ansible.errors import AnsibleFilterError
from ansible_collections.rackwise.fleet.plugins.filter.incidents import incidents
from hypothesis import given
from hypothesis import strategies as st

# Racks of 4, two to a leaf and to a domain, and two leaves to a spine.
FLEET = {
    f"n{n}": {"rack": f"r{n // 4}", "domain": f"d{n // 8}", "fabric": [f"l{n // 8}", f"s{n // 16}", "core"]}
    for n in range(64)
}


def found(faulty, check="RdmaLink", fleet=FLEET, skipped=(), unknown=(), **options):
    verdicts = {f"n{n}": {check: {"status": "fault"}} for n in faulty}
    verdicts |= {f"n{n}": {check: {"status": "skipped"}} for n in skipped}
    verdicts |= {f"n{n}": {check: {"status": "unknown"}} for n in unknown}
    return [(each["scope"], each["name"], len(each["hosts"])) for each in incidents(verdicts, fleet, **options)]


@pytest.mark.parametrize(
    ("faulty", "expected"),
    [
        ([], []),
        ([0, 1], [("host", "n0", 1), ("host", "n1", 1)]),
        (range(3), [("rack", "r0", 3)]),
        (range(8), [("tier-0", "l0", 8)]),
        ([0, 1, 2, 4, 5, 6], [("tier-0", "l0", 6)]),
        ([*range(8), 9], [("tier-0", "l0", 8), ("host", "n9", 1)]),
        ([*range(8), *range(32, 40)], [("tier-0", "l0", 8), ("tier-0", "l4", 8)]),
        (range(15), [("tier-1", "s0", 15)]),
        (range(64), [("tier-2", "core", 64)]),
    ],
)
def test_the_widest_component_that_explains_the_faults(faulty, expected):
    assert found(faulty) == expected


def test_the_check_chooses_between_components_with_the_same_hosts():
    assert found(range(8), "NvlinkSpeed") == [("domain", "d0", 8)]


def test_a_large_leaf_does_not_blame_its_spine_and_a_lone_leaf_is_not_its_spine():
    fleet = {f"n{n}": {"fabric": ["big" if n < 20 else "small", "spine"]} for n in range(24)}
    assert found(range(20), fleet=fleet) == [("tier-0", "big", 20)]
    assert found(range(20), fleet={f"n{n}": fleet["n0"] for n in range(20)}) == [("tier-0", "big", 20)]


def test_hosts_that_the_check_skips_are_no_evidence_and_thresholds_can_be_set():
    assert found([0, 1], skipped=[2, 3]) == [("rack", "r0", 2)]
    assert len(found(range(3), share=0.8)) == len(found(range(3), min_hosts=4)) == 3


def test_unknown_hosts_hide_no_cause_and_a_few_hosts_prove_none():
    assert found([0, 1, 4, 5], unknown=[2, 3, 6]) == [("tier-0", "l0", 4)]
    assert found([0, 8], skipped=[n for n in range(64) if n not in (0, 8)]) == [("host", "n0", 1), ("host", "n8", 1)]


def test_nvlink_faults_do_not_blame_a_switch():
    assert found(range(16), "NvlinkSpeed") == [("domain", "d0", 8), ("domain", "d1", 8)]


def test_sub_domains_of_one_name_are_apart():
    fleet = {f"n{n}": {"domain": f"d{n // 6}", "sub_domain": f"s{n // 2 % 3}"} for n in range(12)}
    assert found([0, 1], fleet=fleet) == [("sub_domain", "s0", 2)]


def test_the_faulty_and_the_exposed_are_listed_and_a_lone_fault_shows_its_domain():
    fault = {"status": "fault"}
    verdicts = {f"n{n}": {"GpuBus": fault} for n in (8, 10, 11)} | {"n9": {"GpuEcc": fault}, "x": {"GpuEcc": fault}}
    assert incidents(verdicts | {"n1": None, "n2": {"GpuBus": {"status": "unknown"}}}, FLEET) == [
        {"check": "GpuBus", "scope": "rack", "name": "r2", "hosts": ["n8", "n10", "n11"], "exposed": ["n9"]},
        {"check": "GpuEcc", "scope": "host", "name": "n9", "hosts": ["n9"], "exposed": [], "domain": "d1"},
        {"check": "GpuEcc", "scope": "host", "name": "x", "hosts": ["x"], "exposed": []},
    ]


@given(st.lists(st.integers(0, 63), unique=True))
def test_every_fault_is_in_one_incident_whatever_the_order(faulty):
    verdicts = {f"n{n}": {"GpuBus": {"status": "fault"}} for n in faulty}
    result = incidents(verdicts, FLEET)
    assert sorted(host for each in result for host in each["hosts"]) == sorted(verdicts)
    assert result == incidents(dict(reversed(verdicts.items())), dict(reversed(FLEET.items())))


@pytest.mark.parametrize(
    ("verdicts", "options", "cause"),
    [
        ({"n1": {"GpuEcc": {"status": "bad"}}}, {}, "n1.GpuEcc.status"),
        ([], {}, "the input"),
        ({}, {"share": 60}, "share"),
    ],
)
def test_bad_input_is_named(verdicts, options, cause):
    with pytest.raises(AnsibleFilterError, match=cause):
        incidents(verdicts, FLEET, **options)
