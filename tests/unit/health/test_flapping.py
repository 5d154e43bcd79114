"""RdmaLinkFlapping, on synthetic logs and counters."""

from datetime import datetime

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma.link_flapping import CHECK
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.health.kernel import JOURNAL_QUERY
from support.checks import NOW, judge
from support.logs import kmsg, logging, running, set_counters, wait
from support.node import folder_of, remove

from examples.simulated_fleet.adapters import add_connectx, add_rdma_device
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.oracle import answer_mlxlink, answer_wpa_cli
from examples.simulated_fleet.roce import add_bond, add_roce, add_switchdev_rail

RAIL = "0000:14:00.0"
FRONT_END = "0000:0b:00.0"
RAILS = {"rdma": {"ports": 2}}
HOUR = 3600
LOST_CARRIER = "systemd-networkd[7]: ib-mlx5_0: Lost carrier"


def flap(address=RAIL, netdev="ib-mlx5_0", device="mlx5_0"):
    return [
        f"mlx5_core {address} {netdev}: Link down",
        f"mlx5_core {address} {device}: Port: 1 Link DOWN",
        f"mlx5_core {address} {device}: Port: 1 Link ACTIVE",
        f"mlx5_core {address} {netdev}: Link up",
    ]


def syslog(message, ages, style="%b %e %H:%M:%S"):
    return "".join(f"{datetime.fromtimestamp(NOW - age).astimezone():{style}} node {message}\n" for age in ages)


def take_down(machine):
    machine.put(f"{folder_of(machine, RAIL)}/infiniband/mlx5_0/ports/1", state="1: DOWN", phys_state="3: Disabled")
    return machine


def statuses(values, interval=300, uptime=86400):
    machine, memory, seen = running(), {}, []
    machine.put("proc", uptime=uptime)
    for value in values:
        set_counters(machine, "mlx5_0", link_downed=value)
        seen.append(judge(CHECK, machine, memory=memory).status)
        wait(machine, interval)
    return seen


@pytest.mark.parametrize(("count", "status"), [(1, "pass"), (2, "pass"), (3, "fault")])
def test_one_ports_events_are_counted_each_once(count, status):
    machine, memory = running(), {}
    judge(CHECK, machine, memory=memory)
    wait(machine, 300)
    machine.files["dev/kmsg"] = kmsg(*flap() * count)
    machine.files["var/log/syslog"] = syslog(LOST_CARRIER, [9] * count) + syslog(f"kernel: {flap()[0]}", [9] * count)
    set_counters(machine, "mlx5_0", link_downed=count)
    assert [judge(CHECK, machine, memory=memory).status for __ in range(2)] == [status, status]


def test_a_fault_names_the_port():
    verdict = judge(CHECK, logging(*flap() * 3))
    assert verdict.message == f"NIC mlx5_0 {RAIL}: the link went down 3 times within 6 h"
    assert verdict.action == "check-link"


def test_several_ports_that_each_went_down_once_pass():
    machine = logging(*flap(), *flap("0000:2c:00.0"), *flap("0000:44:00.0"))
    assert judge(CHECK, machine).status == "pass"


def test_a_port_outside_the_fabric_never_alarms():
    machine = logging(*flap(FRONT_END, "en-mlx5_8", "mlx5_8") * 5)
    machine.files["var/log/syslog"] = syslog("wpa_supplicant[7]: eno1: CTRL-EVENT-EAP-FAILURE failed", [3, 2, 1])
    assert judge(CHECK, machine, RAILS).status == "pass"


def test_nor_does_the_second_function_of_a_bond_outside_it():
    machine = logging(*flap("0000:0c:00.1", "eth1") * 5)
    add_connectx(machine, "mlx5_bond_0", "0000:0c:00.0", ethernet=True)
    assert judge(CHECK, machine, RAILS).status == "pass"


def test_a_port_that_sysfs_does_not_know_is_judged_even_if_another_has_its_name():
    verdict = judge(CHECK, logging(*flap("0000:ee:00.0", "en-mlx5_8", "mlx5_8") * 3), RAILS)
    assert (verdict.status, [port.address for port in verdict.entities]) == ("fault", ["0000:ee:00.0"])


@pytest.mark.parametrize(
    ("at", "uptime", "status"),
    [(20, 700, "pass"), (700, 800, "fault"), (700, 5 * HOUR, "fault"), (700, 7 * HOUR, "pass")],
)
def test_logged_flaps_have_a_boot_grace_and_a_recovery_period(at, uptime, status):
    machine = logging(*flap() * 3, at=at)
    machine.put("proc", uptime=uptime)
    assert judge(CHECK, machine).status == status


def test_flaps_further_apart_than_the_window_pass():
    machine = running()
    machine.files["dev/kmsg"] = "".join(kmsg(*flap(), at=hours * HOUR) for hours in (15, 19, 23))
    assert [judge(CHECK, machine, window=hours * HOUR).status for hours in (6, 9)] == ["pass", "fault"]


def test_a_link_that_flapped_and_stayed_down_has_not_recovered():
    machine = logging(*(flap() * 3)[:-2], at=20)
    assert judge(CHECK, take_down(machine)).status == "fault"


def test_a_port_that_sysfs_does_not_know_recovers_when_no_more_is_heard_of_it():
    machine, memory, seen = logging(*(flap("0000:ee:00.0") * 3)[:-2], at=20), {}, []
    for _pass in range(3):
        seen.append(judge(CHECK, machine, RAILS, memory=memory).status)
        wait(machine, 4 * HOUR)
    assert seen == ["fault", "fault", "pass"]


def test_a_function_without_an_rdma_port_never_alarms():
    machine = logging(*flap("0000:14:00.1", "eth5", "mlx5_20") * 3, *flap("0000:ee:00.0", "eth6", "mlx5_21") * 3)
    machine.virtual_functions(RAIL, "101e", 1)
    machine.function("0000:ee:00.0", "15b3", "101d", "020000")
    assert judge(CHECK, machine).status == "pass"


def test_a_port_that_never_came_up_has_not_flapped():
    assert judge(CHECK, take_down(logging(*flap()[:2] * 3))).status == "pass"


@pytest.mark.parametrize("answer", [{"timed_out": True}, {"exit_code": 1}])
@pytest.mark.parametrize("has_journal", [True, False])
@pytest.mark.parametrize("why", ["no need", "declared 802.1X", "a supplicant", "no counters"])
def test_a_journal_without_an_answer_is_unknown_where_it_is_needed(answer, has_journal, why):
    machine = running()
    machine.answer(JOURNAL_QUERY, **answer)
    remove(machine, "run/systemd/journal")
    if has_journal:
        machine.put("run/systemd/journal", socket="")
    if why == "a supplicant":
        answer_wpa_cli(machine, "en-mlx5_8")
    if why == "no counters":
        remove(machine, "/counters/")
    expect = {"rdma": {"authenticated": 1}} if why == "declared 802.1X" else None
    assert judge(CHECK, machine, expect).status == ("unknown" if has_journal and why != "no need" else "pass")


def test_flaps_add_up_although_the_ring_forgets_them():
    machine, memory, seen = running(), {}, []
    for at in (86000, 86100, 86200):
        machine.files["dev/kmsg"] = kmsg(*flap(), at=at)
        seen.append(judge(CHECK, machine, memory=memory).status)
    assert seen == ["pass", "pass", "fault"]


def test_without_an_uptime_nothing_is_put_down_to_the_boot_and_time_still_passes():
    machine, memory = logging(*flap() * 3, at=1), {}
    del machine.files["proc/uptime"]
    assert [judge(CHECK, machine, memory=memory, now=now).status for now in (NOW, NOW + 7 * HOUR)] == ["fault", "pass"]


@pytest.mark.parametrize("style", ["%b %e %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%f%z"])
@pytest.mark.parametrize("file", ["syslog", "messages"])
@pytest.mark.parametrize(
    "message",
    [
        LOST_CARRIER,
        f"kernel: [  900.100000] {flap()[0]}",
        "wpa_supplicant[7]: rdma0: CTRL-EVENT-EAP-FAILURE EAP authentication failed",
    ],
)
def test_syslog_counts_in_either_style_and_across_a_rotation(style, file, message):
    machine = running()
    machine.files[f"var/log/{file}.1"] = syslog(message, [300, 200], style)
    machine.files[f"var/log/{file}"] = syslog(message, [100], style)
    assert judge(CHECK, machine).status == "fault"


def test_syslog_lines_of_an_earlier_boot_do_not_count():
    machine = running()
    machine.put("proc", uptime=1000)
    machine.files["var/log/syslog"] = syslog(LOST_CARRIER, [1300, 1200, 1100])
    assert judge(CHECK, machine).status == "pass"


def test_a_host_with_only_a_journal_is_judged():
    machine = running()
    machine.answer(JOURNAL_QUERY, "".join(f"[8600{n}.000000] node {LOST_CARRIER}\n" for n in range(3)))
    assert judge(CHECK, machine).status == "fault"


def test_the_journal_is_believed_over_syslog_where_a_job_can_write():
    machine = running()
    machine.put("run/systemd/journal", socket="")
    machine.answer(JOURNAL_QUERY, "")
    machine.files["var/log/syslog"] = syslog(LOST_CARRIER, [3, 2, 1])
    assert judge(CHECK, machine).status == "pass"


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([40, 41, 42, 43], {}, ["pass", "pass", "pass", "fault"]),
        ([40, 0, 1], {}, ["pass", "pass", "pass"]),
        ([0, 3, 3, 3], {"interval": 4 * HOUR}, ["pass", "fault", "fault", "pass"]),
        ([0, 5], {"interval": 100 * HOUR}, ["pass", "pass"]),
        ([0, 9, 12, 15], {"uptime": 100}, ["pass", "pass", "pass", "fault"]),
        ([255, 255], {}, ["unknown", "unknown"]),
        ([250, 255], {}, ["pass", "fault"]),
        ([0, "N/A", 3], {}, ["pass", "unknown", "fault"]),
    ],
)
def test_the_counter_is_judged_by_its_growth(values, options, expected):
    assert statuses(values, **options) == expected


@pytest.mark.parametrize(("counter", "value"), [("carrier_down_count", 3), ("carrier_changes", 6)])
def test_the_carrier_only_warns_beside_a_saturated_counter(counter, value):
    machine, memory = running(), {}
    set_counters(machine, "mlx5_0", link_downed=255)
    machine.put("sys/class/net/ib-mlx5_0", **{counter: 0})
    assert judge(CHECK, machine, memory=memory).status == "warn"
    machine.put("sys/class/net/ib-mlx5_0", **{counter: value})
    verdict = judge(CHECK, machine, memory=memory)
    assert (verdict.status, "lost its carrier 3 times" in verdict.message) == ("warn", True)


def test_history_follows_the_address_and_not_the_name():
    memory, seen = {}, []
    for name, downs in (("mlx5_0", 0), ("rail0", 3)):
        machine = Machine()
        add_connectx(machine, name, RAIL)
        set_counters(machine, name, link_downed=downs)
        seen.append(judge(CHECK, machine, memory=memory).status)
    assert seen == ["pass", "fault"]


def test_without_a_log_or_a_counter_nothing_is_known():
    machine = running()
    remove(machine, "/counters/")
    remove(machine, "dev/kmsg")
    assert judge(CHECK, machine).status == "unknown"


def test_a_node_without_rdma_is_skipped():
    assert judge(CHECK, Machine()).status == "skipped"


@pytest.mark.parametrize(
    ("witness", "status"),
    [("none", "warn"), ("port state", "warn"), ("log", "fault"), ("link_downed", "fault"), ("mlxlink", "fault")],
)
def test_a_lost_carrier_is_a_fault_only_with_a_witness_that_tuning_does_not_move(witness, status):
    machine, memory, lines = running(), {}, flap(FRONT_END, "en-mlx5_8", "mlx5_8")
    for downs in (0, 3):
        machine.put("sys/class/net/en-mlx5_8", carrier_down_count=1 + downs)
        set_counters(machine, "mlx5_8", link_downed=downs * (witness == "link_downed"))
        answer_mlxlink(machine, "mlx5_8", {"Link Down Counter": str(7 + downs * (witness == "mlxlink"))})
        machine.files["dev/kmsg"] += "\n" + kmsg(*{"log": lines, "port state": lines[1:3]}.get(witness, []) * downs)
        assert judge(CHECK, machine, memory=memory).status == (status if downs else "pass")
        wait(machine, 300)


def test_the_flaps_that_mlxlink_counted_outlast_its_silence():
    machine, memory = running(), {}
    for downs in ("0", "3"):
        answer_mlxlink(machine, "mlx5_0", {"Link Down Counter": downs})
        judge(CHECK, machine, memory=memory)
        wait(machine, 300)
    assert judge(CHECK, take_down(machine), memory=memory).status == "fault"


def test_an_infiniband_ports_own_state_is_believed():
    assert judge(CHECK, logging(*flap()[1:3] * 3)).status == "fault"


@pytest.mark.parametrize(("downs", "status"), [(0, "warn"), (1, "fault")])
def test_a_daemons_lost_carrier_only_warns_if_the_adapter_was_watched_and_saw_nothing(downs, status):
    machine, memory = running(), {}
    judge(CHECK, machine, memory=memory)
    wait(machine, 300)
    set_counters(machine, "mlx5_0", link_downed=downs)
    machine.files["var/log/syslog"] = syslog(LOST_CARRIER, [30, 20, 10])
    assert judge(CHECK, machine, memory=memory).status == status


@pytest.mark.parametrize("has_log", [True, False])
def test_efa_has_nothing_to_show_a_flap(has_log):
    machine = running() if has_log else Machine()
    remove(machine, "infiniband")
    function = machine.function("0000:10:1b.0", "1d0f", "efa1", "020000", driver="efa")
    add_rdma_device(machine, "rdmap16s27", function, "Unknown", 100)
    remove(machine, "/net/")
    assert judge(CHECK, machine)[:2] == ("skipped", "the RDMA ports keep no link counters")


def test_a_guest_that_is_refused_its_counters_goes_by_the_log():
    machine = running()
    machine.put(folder_of(machine, RAIL), device="0x101e")
    counter = f"{folder_of(machine, RAIL)}/infiniband/mlx5_0/ports/1/counters/link_downed"
    del machine.files[counter]
    machine.put(counter, unreadable="")
    assert judge(CHECK, machine).status == "pass"


@pytest.mark.parametrize(
    ("lines", "status"),
    [
        (flap("0002:03:00.2", "rdma_p2_rail0")[::3], "fault"),
        ([f"mlx5_core 0002:03:00.0 rdma_rail0: Port: 2 Link {state}" for state in ("DOWN", "ACTIVE")], "pass"),
        (flap("0000:0c:00.1", "ens0f1")[::3], "fault"),
        (flap("0000:0c:00.2", "eth7")[::3], "pass"),
    ],
    ids=["a plane", "a representor", "a bond's member", "a pod's function on the bond's card"],
)
def test_a_cards_cables_count_and_its_virtual_functions_do_not(lines, status):
    machine = logging(*lines * 3)
    add_switchdev_rail(machine, 0, "0002", 0)
    add_bond(machine, 0, "0000:0c:00.0", (), 0)
    machine.function("0000:0c:00.2", "15b3", "101e", "020000")
    assert judge(CHECK, machine).status == status


def test_broadcoms_driver_is_a_witness_too():
    said = ("Down ", "Up, 400000 Mbps (PAM4 112Gbps) full duplex, Flow control: none")
    machine = logging(*[f"bnxt_en 0000:50:00.0 eth0: NIC Link is {each}" for each in said] * 3)
    function = machine.function("0000:50:00.0", "14e4", "1760", "020000", driver="bnxt_en")
    add_roce(machine, "bnxt_re0", function, "eth0", 400)
    assert judge(CHECK, machine)[:2] == ("fault", "NIC bnxt_re0 0000:50:00.0: the link went down 3 times within 6 h")
