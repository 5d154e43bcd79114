"""RdmaErrors, on synthetic counters."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma.errors import CHECK
from support.checks import judge
from support.logs import running, set_counters, wait
from support.node import remove

from examples.simulated_fleet.adapters import add_rdma_device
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
        ([120, 120], ["pass", "pass"]),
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


def rounds(driver, link_layer, file, values):
    """``file`` is relative to the adapter's PCI function."""
    machine, memory, seen = Machine(), {}, []
    function = machine.function("0000:10:00.0", "abcd", "0001", "020000", driver=driver)
    add_rdma_device(machine, "rail0", function, link_layer, 400, interface="eth0")
    folder, __, name = f"{function}/{file}".rpartition("/")
    for value in values:
        machine.put(folder, **{name: value})
        seen.append(judge(CHECK, machine, memory=memory).status)
    return seen


PORT = "infiniband/rail0/ports/1"


@pytest.mark.parametrize(
    ("driver", "file", "status"),
    [
        ("mlx5_core", f"{PORT}/hw_counters/rx_icrc_encapsulated", "fault"),
        ("idpf", f"{PORT}/hw_counters/CRC errors", "fault"),
        ("mlx5_core", "net/eth0/statistics/rx_crc_errors", "fault"),
        ("bnxt_en", "net/eth0/statistics/rx_crc_errors", "fault"),
        ("mlx5_core", f"{PORT}/hw_counters/packet_seq_err", "warn"),
        ("bnxt_en", f"{PORT}/hw_counters/local_ack_timeout_err", "warn"),
        ("bnxt_en", f"{PORT}/hw_counters/rx_roce_errors", "warn"),
    ],
)
def test_roce_faults_on_corrupted_packets_and_warns_of_lost_ones(driver, file, status):
    assert rounds(driver, "Ethernet", file, [0, 120, 121]) == ["pass", "pass", status]


def test_old_losses_are_no_cause_for_doubt():
    assert rounds("mlx5_core", "Ethernet", f"{PORT}/hw_counters/packet_seq_err", [9000] * 2) == ["skipped", "pass"]


@pytest.mark.parametrize(
    ("driver", "link_layer", "file"),
    [
        ("mlx5_core", "Ethernet", "hw_counters/out_of_buffer"),
        ("mlx5_core", "Ethernet", "hw_counters/req_cqe_error"),
        ("mlx5_core", "Ethernet", "hw_counters/np_cnp_sent"),
        ("bnxt_en", "Ethernet", "counters/symbol_error"),
        ("efa", "Unknown", "hw_counters/rx_drops"),
        ("hfi1", "InfiniBand", "counters/local_link_integrity_errors"),
    ],
)
def test_counters_that_say_nothing_of_the_link_give_no_pass(driver, link_layer, file):
    assert rounds(driver, link_layer, f"{PORT}/{file}", [0, 5000]) == ["skipped", "skipped"]
