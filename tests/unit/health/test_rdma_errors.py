"""RdmaErrors, on synthetic counters."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma.errors import CHECK
from support.checks import judge
from support.logs import running, set_counters, wait
from support.node import remove

from examples.simulated_fleet.machine import Machine


def statuses(values, counter="symbol_error", interval=300, **limits):
    machine, memory, seen = running(), {}, []
    for value in values:
        set_counters(machine, "mlx5_0", **{counter: value})
        seen.append(judge(CHECK, machine, memory=memory, **limits).status)
        wait(machine, interval)
    return seen


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 120, 121], ["pass", "pass", "fault"]),
        ([5000, 5000], ["unknown", "pass"]),
        ([5000, 3, 4], ["unknown", "pass", "pass"]),
        ([0, "N/A", 500, ""], ["pass", "unknown", "fault", "fault"]),
        ([65535, 65535], ["unknown", "unknown"]),
        ([0, 65535], ["pass", "fault"]),
    ],
)
def test_growth_is_judged_and_not_the_total(values, expected):
    assert statuses(values) == expected


def test_a_fault_clears_after_a_quiet_hour():
    assert statuses([0, 500, 500, 500], interval=1800) == ["pass", "fault", "fault", "pass"]


def test_growth_over_a_long_gap_is_spread_over_it():
    assert statuses([0, 1000, 3000], interval=36000) == ["pass", "pass", "fault"]


def test_a_limit_can_be_set():
    assert statuses([0, 500], symbol_error=500) == ["pass", "pass"]


@pytest.mark.parametrize("counter", ["port_xmit_wait", "port_xmit_discards", "port_rcv_remote_physical_errors"])
def test_counters_that_others_raise_are_not_judged(counter):
    assert statuses([0, 60000], counter) == ["pass", "pass"]


def test_an_unreadable_port_hides_no_fault_and_a_front_end_port_raises_none():
    machine, memory, expect = running(), {}, {"rdma": {"ports": 2}}
    judge(CHECK, machine, expect, memory=memory)
    set_counters(machine, "mlx5_0", symbol_error="rubbish")
    for device in ("mlx5_1", "mlx5_8"):
        set_counters(machine, device, link_error_recovery=50)
    verdict = judge(CHECK, machine, expect, memory=memory)
    assert (verdict.status, verdict.action) == ("fault", "check-link")
    assert [port.name for port in verdict.entities] == ["mlx5_1"]


def test_it_is_skipped_without_ports_or_counters():
    machine = running()
    remove(machine, "/counters/")
    assert [judge(CHECK, each).status for each in (machine, Machine())] == ["skipped", "skipped"]
