"""802.1X, RTTCC and addresses, on a synthetic BM.GPU.H100.8."""

from collections import Counter

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma import ip_address, link, rttcc, wpa_auth
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.recorded_tools import RecordedTools
from support.checks import judge
from support.node import folder_of, model, remove

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.oracle import answer_ip, answer_mlxreg, answer_wpa_cli, bm_gpu_h100

SHAPE = {"shape": "BM.GPU.H100.8"}


@pytest.fixture
def node():
    machine = Machine()
    bm_gpu_h100(machine)
    return machine


@pytest.fixture
def launches(monkeypatch):
    calls, run = [], RecordedTools.run
    monkeypatch.setattr(RecordedTools, "run", lambda tools, argv: calls.append(argv) or run(tools, argv))
    return calls


def outcome(module, machine, expect=SHAPE):
    verdict = judge(module.CHECK, machine, expect)
    return verdict.status, *(entity.name for entity in verdict.entities)


def spoil(machine, tool, word, **answer):
    machine.answer(next(argv for argv in machine.calls if argv[0] == tool and word in argv), **answer)


def test_a_healthy_node_costs_one_launch_of_each_tool_for_each_rail(node, launches):
    assert [outcome(module, node) for module in (link, wpa_auth, rttcc, ip_address)] == [("pass",)] * 4
    assert Counter(argv[0] for argv in launches if argv[0] != "ip") == {"mlxlink": 16, "wpa_cli": 16, "mlxreg": 16}


def test_it_is_healthy_with_nothing_declared_too(node):
    statuses = [outcome(module, node, None)[0] for module in (link, wpa_auth, rttcc, ip_address)]
    assert statuses == ["pass", "pass", "pass", "skipped"]


def test_elsewhere_nothing_applies_and_only_ethernet_is_asked_about(launches):
    assert [outcome(module, model("h100"), None) for module in (wpa_auth, rttcc, ip_address)] == [("skipped",)] * 3
    assert [argv for argv in launches if argv[0] != "ip"] == [("wpa_cli", "status", "-i", "en-mlx5_8")]


@pytest.mark.parametrize(("module", "tool", "first"), [(wpa_auth, "wpa_cli", "rdma0"), (rttcc, "mlxreg", "mlx5_0")])
def test_a_missing_tool_is_tried_once_and_never_passes(node, launches, module, tool, first):
    spoil(node, tool, first, installed=False)
    assert judge(module.CHECK, node, SHAPE)[:2] == ("unknown", f"{tool} is not installed")
    assert [argv[0] for argv in launches].count(tool) == 1
    assert outcome(module, node, None) == ("skipped",)


@pytest.mark.parametrize(
    ("state", "declared", "undeclared"),
    [("HELD", "fault", "fault"), ("CONNECTING", "fault", "warn"), (None, "fault", "pass"), ("AUTH", *["unknown"] * 2)],
)
def test_a_port_that_is_not_authenticated(node, state, declared, undeclared):
    answer_wpa_cli(node, "rdma2", state)
    assert outcome(wpa_auth, node) == (declared, "mlx5_3")
    assert outcome(wpa_auth, node, None)[0] == undeclared


def test_a_port_that_renews_its_session_passes(node):
    spoil(node, "wpa_cli", "rdma2", stdout="Supplicant PAE state=AUTHENTICATING\nsuppPortStatus=Authorized\n")
    assert outcome(wpa_auth, node) == ("pass",)


@pytest.mark.parametrize(
    "answer",
    [
        {"timed_out": True},
        {"stdout": "wpa_state=COMPL"},
        {"exit_code": 255, "stderr": "Failed to connect to non-global ctrl_ifname: rdma0  error: Permission denied"},
    ],
)
def test_an_unreadable_supplicant_is_unknown_and_hides_no_fault(node, answer):
    spoil(node, "wpa_cli", "rdma0", **answer)
    assert outcome(wpa_auth, node) == ("unknown", "mlx5_0")
    answer_wpa_cli(node, "rdma1", "HELD")
    assert outcome(wpa_auth, node) == ("fault", "mlx5_1")


def test_a_missing_adapter_leaves_too_few_authenticated(node):
    remove(node, "infiniband/mlx5_17")
    assert judge(wpa_auth.CHECK, node, SHAPE)[:2] == ("fault", "15 of the 16 supplicants expected are running")


def test_a_shape_without_authentication(node, launches):
    assert outcome(wpa_auth, node, {"shape": "BM.GPU.GB200.4"}) == ("skipped",)
    assert "wpa_cli" not in [argv[0] for argv in launches]


def test_rttcc_is_read_by_command_3_and_never_set(node, launches):
    answer_mlxreg(node, "mlx5_4", 1)
    assert outcome(rttcc, node) == ("fault", "mlx5_4")
    commands = [" ".join(argv) for argv in launches if argv[0] == "mlxreg"]
    assert {("--get --op cmd_type=3 " in command, "--set" in command) for command in commands} == {(True, False)}


def test_undeclared_rttcc_is_wrong_only_on_oracles_rails(node):
    answer_mlxreg(node, "mlx5_2", 1)
    assert outcome(rttcc, node, None) == ("warn", "mlx5_2")
    answer_mlxreg(node, "mlx5_4", 1)
    assert outcome(rttcc, node, None) == ("fault", "mlx5_4")
    remove(node, "chassis_asset_tag")
    assert outcome(rttcc, node, None) == ("skipped",)


def test_a_site_can_want_rttcc(node):
    answer_mlxreg(node, "mlx5_0", 1)
    assert outcome(rttcc, node, {"rdma": {"devices": ["mlx5_0", "mlx5_1"], "rttcc": True}}) == ("fault", "mlx5_1")


@pytest.mark.parametrize(
    "text",
    ["", "value | 0x000000", "value | N/A\n", "value | 0x00000007\n", "cmd_type | 0x00000000\nvalue | 0x00000001\n"],
)
def test_an_unreadable_register_is_unknown_and_hides_no_fault(node, text):
    spoil(node, "mlxreg", "mlx5_0", stdout=text)
    assert outcome(rttcc, node) == ("unknown", "mlx5_0")
    answer_mlxreg(node, "mlx5_1", 1)
    assert outcome(rttcc, node) == ("fault", "mlx5_1")


@pytest.mark.parametrize("address", ["", "2001:db8::1", "169.254.0.9"])
def test_a_rail_without_an_address_like_its_peers(node, address):
    answer_ip(node, {f"rdma{rail}": f"192.0.2.{rail}" if rail else address for rail in range(16)})
    assert outcome(ip_address, node) == ("fault", "mlx5_0")
    assert outcome(ip_address, node, {"rdma": {"ports": 16}}) == ("warn", "mlx5_0")
    assert outcome(ip_address, node, {**SHAPE, "rdma": {"addresses": False}}) == ("skipped",)


def test_a_fabric_of_ipv6(node):
    answer_ip(node, {f"rdma{rail}": f"2001:db8::{rail + 1}" for rail in range(16)})
    assert outcome(ip_address, node) == ("pass",)


def test_addresses_that_cannot_be_read(node):
    spoil(node, "ip", "show", timed_out=True)
    assert outcome(ip_address, node)[0] == "unknown"


@pytest.mark.parametrize(("value", "status"), [(0, "pass"), (1, "fault")])
def test_mstreg_stands_in_for_mlxreg(node, value, status):
    spoil(node, "mlxreg", "mlx5_0", installed=False)
    answer_mlxreg(node, "mlx5_0", value, tool="mstreg")
    assert outcome(rttcc, node, {"rdma": {"devices": ["mlx5_0"]}})[0] == status


def test_an_adapter_from_before_rttcc_leaves_no_doubt(node):
    spoil(node, "mlxreg", "mlx5_2", exit_code=1, stderr="-E- Failed to send access register")
    assert outcome(rttcc, node, None) == ("unknown", "mlx5_2")
    node.put(folder_of(node, "0000:0b:00.0"), device="0x1017")
    assert outcome(rttcc, node, None) == ("pass",)


@pytest.mark.parametrize(("eap", "status"), [("SUCCESS", "pass"), ("IDLE", "warn")])
def test_a_supplicant_that_no_switch_answered_is_not_called_authenticated(node, eap, status):
    said = f"Supplicant PAE state=AUTHENTICATED\nsuppPortStatus=Authorized\nEAP state={eap}\n"
    spoil(node, "wpa_cli", "rdma2", stdout=said)
    assert outcome(wpa_auth, node)[0] == status
