"""The table of log messages, and the checks that take their words from it."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.registry import CHECKS
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.log.message import MLX5, LogRow, Meaning
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.log.table import KINDS, MESSAGES
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.health import log_events
from support.checks import judge
from support.logs import logging

AMDGPU = "amdgpu 0000:05:00.0: amdgpu: "
NIC = "mlx5_core 0000:14:00.0"
COMPROMISED = f"{NIC}: poll_health:800:(pid 0): device's health compromised - reached miss count"
WATCHDOG = "NETDEV WATCHDOG: eth0 (mlx5_core): transmit queue 5 timed out"
LEAK = "timeout. Will cause a leak of a command resource"


def test_rows_of_one_kind_agree_and_name_checks_that_read_the_log():
    for row in MESSAGES:
        known = KINDS[row.kind]
        assert (row.meanings, row.ends, row.device.kind) == (known.meanings, known.ends, known.device.kind)
        assert all("kernel" in CHECKS[name].needs for name in row.meanings)
        assert set(row.ends) <= set(KINDS)


@pytest.mark.parametrize("check", sorted({name for row in MESSAGES for name, said in row.meanings.items() if said}))
def test_a_new_message_takes_one_row(monkeypatch, check):
    row = LogRow("new", MLX5, "is on fire", "new.c", {check: Meaning("fault", "replace", "it burns")})
    monkeypatch.setitem(KINDS, row.kind, row)
    monkeypatch.setitem(log_events._ROWS, MLX5, [row])
    for name in ("_rows_of", "_recognise"):
        monkeypatch.setattr(log_events, name, getattr(log_events, name).__wrapped__)
    verdict = judge(CHECKS[check], logging(f"{NIC}: is on fire"))
    assert (verdict.status, verdict.action, verdict.entities[0].address) == ("fault", "replace", "0000:14:00.0")
    assert verdict.message.endswith(": it burns")


@pytest.mark.parametrize(
    ("message", "status", "action"),
    [
        (f"{AMDGPU}Saved bad pages 130 reaches threshold value 128", "fault", "replace"),
        (f"{AMDGPU}Saved bad pages(130) reaches threshold value(128).", "fault", "replace"),
        ("amdgpu 0000:05:00.0: RAS records:130 exceed threshold:128", "fault", "replace"),
        (f"{AMDGPU}Exceeding the bad_page_threshold parameter, disabling the GPU.", "fault", "replace"),
        (f"{AMDGPU}This GPU is in BAD status.", "fault", "replace"),
        (f"{AMDGPU}RAS records:120 exceeds 90% of threshold:128", "warn", "watch"),
        (f"{AMDGPU}RAS records:0 exceeds 90% of threshold:0", "skipped", "none"),
    ],
)
def test_a_gpu_with_too_many_bad_pages_must_be_replaced(message, status, action):
    verdict = judge(CHECKS["GpuBadPages"], logging(message))
    assert (verdict.status, verdict.action) == (status, action)


@pytest.mark.parametrize(
    ("messages", "status"),
    [
        ([COMPROMISED], "fault"),
        ([COMPROMISED.replace("(pid 0):", "")], "fault"),
        ([COMPROMISED.replace("poll_health:800:(pid 0): ", "")], "fault"),
        ([f"{NIC}: poll_health:803:(pid 0): Fatal error 1 detected"], "fault"),
        ([f"{NIC}: poll_health:803:(pid 0): Fatal error 3 detected"], "pass"),
        ([COMPROMISED, f"{NIC}: health recovery succeeded"], "warn"),
        ([f"{NIC}: health recovery succeeded", COMPROMISED], "fault"),
        ([COMPROMISED, "mlx5_core 0000:2c:00.0: health recovery succeeded"], "fault"),
        ([f"{NIC} eth0: TX timeout detected"], "warn"),
        ([f"{NIC}: TX timeout detected"], "warn"),
        ([f"{NIC} eth0: NETDEV WATCHDOG: CPU: 3: transmit queue 5 timed out 5000 ms"], "warn"),
        ([WATCHDOG, f"{NIC} eth0: TX timeout detected"], "warn"),
        ([f"{NIC}: wait_func_handle_exec_timeout:1:(pid 7): cmd[0]: ACCESS_REG(0x805) No done completion"], "warn"),
        ([f"{NIC}: mlx5_load_one failed with error code -22"], "warn"),
        ([f"{NIC}: probe_one:1:(pid 7): mlx5_init_one failed with error code -110"], "warn"),
        ([f"{NIC}: probe_one:1:(pid 7): mlx5_init_one failed with error code -517"], "pass"),
        ([f"{NIC}: probe with driver mlx5_core failed with error -110"], "warn"),
        (["mlx5_core: probe of 0000:14:00.0 failed with error -22"], "warn"),
        ([f"{NIC}: wait_func:1192:(pid 7): MODIFY_CQ(0x403) {LEAK}"], "warn"),
        ([f"{NIC}: cb_timeout_handler:953:(pid 7): cmd[2]: CREATE_MKEY(0x200) Async, {LEAK}"], "warn"),
        ([f"{NIC}: mlx5_pcie_event:327:(pid 7): Detected insufficient power on the PCIe slot (27W)."], "pass"),
    ],
)
def test_an_adapters_failed_firmware_is_a_fault_and_timeouts_warn(messages, status):
    verdict = judge(CHECKS["RdmaErrors"], logging(*messages))
    assert verdict.status == status
    assert status == "pass" or verdict.message.startswith("NIC mlx5_0 0000:14:00.0: ")


@pytest.mark.parametrize(("driver", "status"), [("mlx5_core", "warn"), ("igb", "pass")])
def test_an_older_kernels_watchdog_names_only_the_driver(driver, status):
    assert judge(CHECKS["RdmaErrors"], logging(WATCHDOG.replace("mlx5_core", driver))).status == status
