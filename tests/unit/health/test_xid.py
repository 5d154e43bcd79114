"""GpuXid, on synthetic logs."""

import json
import re

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.settings import read_settings
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.gpu.xid import CHECK
from support.checks import judge
from support.logs import kmsg, logging, running, wait, xid
from support.node import NVIDIA_XML

from examples.simulated_fleet.kernel import UPTIME

GPU = "0000:13:00.0"
AMDGPU = f"amdgpu {GPU}: amdgpu: "
UNCORRECTABLE = f"{AMDGPU}uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!"
REFUSAL = (
    "NVRM: nvAssertOkFailedNoLog: Assertion failed: Reset required [NV_ERR_RESET_REQUIRED] (0x00000062) "
    "returned from status @ file.c:1"
)
LOST = [
    f"NVRM: The NVIDIA GPU {GPU}",
    "NVRM: (PCI ID: 10de:2330) installed in this system has",
    "NVRM: fallen off the bus and is not responding to commands.",
]


def recovery(before, after, **fields):
    return xid(154, f"GPU recovery action changed from 0x1 ({before}) to 0x2 ({after})", **fields)


def asking(action, machine):
    call = machine.calls[NVIDIA_XML]
    call["stdout"] = re.sub(r"(?<=<gpu_recovery_action>)[^<]*", action, call["stdout"])
    return machine


def nvlink(severity, **fields):
    return xid(145, f"RLW_RXPIPE {severity} XC0 i0 Link 03 (0x00000004 0x00000000)", **fields)


ASKS = recovery("None", "GPU Reset Required")


def sxid(code, text):
    return f"nvidia-nvswitch0: SXid (PCI:0000:05:00.0): {code}, {text}"


@pytest.mark.parametrize(
    ("messages", "status", "action"),
    [
        *(([xid(code)], "pass", "none") for code in (13, 31, 39, 43, 68, 83, 106, 135, 137, 162)),
        *(([xid(code)], "warn", "watch") for code in (45, 63, 92, 121, 999)),
        *(([xid(code)], "fault", "reset") for code in (46, 48, 62, 74, 95, 109, 119, 120, 140, 143, 158)),
        *(([xid(code)], "fault", "reset") for code in (167, 169, 173)),
        *(([xid(code)], "warn", "inspect") for code in (165, 168, 175, 176)),
        ([xid(94)], "warn", "restart-job"),
        ([xid(54)], "fault", "inspect"),
        ([xid(64)], "fault", "replace"),
        ([xid(79)], "fault", "reboot"),
        (["NVRM: Xid (0000:13:00): 48, Channel 00000001"], "fault", "reset"),
        ([xid(31), xid(45)], "pass", "none"),
        ([xid(31, slot="0000:2b:00"), xid(45)], "warn", "watch"),
        ([xid(48), xid(45)], "fault", "reset"),
        ([xid(74, "NVLink: fatal error detected on link 2(0x100000, 0x0, 0x0)")], "warn", "watch"),
        ([xid(74, "NVLink: fatal error detected on link 2(0x100000, 0x0, 0x10000)")], "fault", "reset"),
        ([nvlink("Nonfatal")], "warn", "watch"),
        ([nvlink("Fatal")], "fault", "reset"),
        ([nvlink("Link-Fatal")], "warn", "watch"),
        ([nvlink("Link-Fatal"), ASKS], "fault", "reset"),
        ([recovery("None", "Drain and Reset")], "fault", "reset"),
        ([recovery("None", "Node Reboot Required")], "fault", "reboot"),
        ([recovery("None", "Drain P2P")], "warn", "restart-job"),
        ([recovery("None", "Drain P2P"), recovery("Drain P2P", "None")], "pass", "none"),
        ([f"NVRM: GPU {GPU}: GPU has fallen off the bus."], "fault", "reboot"),
        (LOST, "fault", "reboot"),
        (["\\x0a".join(LOST)], "fault", "reboot"),
        ([sxid(11012, "Non-fatal, Link 2 single bit ECC")], "pass", "none"),
        ([sxid(12028, "Non-fatal, Link 2 egress error")], "warn", "watch"),
        ([sxid(11001, "Fatal, Link 2 ingress invalid command")], "fault", "reboot"),
        ([sxid(10006, "TSENSE OVERT Threshold reached. Shutting Down")], "fault", "reboot"),
        ([sxid(26006, "SOE HALTED")], "fault", "reboot"),
        ([sxid(29001, "Non-fatal, Link 2 MC TS tag store single-bit threshold")], "pass", "none"),
        ([sxid(23001, "Fatal, Link 2 buffer overflow")], "fault", "reboot"),
        ([sxid(20034, "Severity 1 Engine instance 2"), sxid(20034, "Data {0x1}")], "warn", "watch"),
        ([sxid(12028, "Data {0x1}")], "warn", "watch"),
        ([sxid(99, "Correctable, Link 2"), sxid(99, "Severity 0 Engine"), sxid(99, "Data {0x1}")], "pass", "none"),
        (["NVRM: check: Assertion failed: GPU lost from the bus [NV_ERR_GPU_IS_LOST] (0x0000000F)"], "warn", "inspect"),
        (["NVRM: knvlinkUpdatePostRxDetectLinkMask_IMPL: Failed to update Rx Detect Link mask!"], "warn", "inspect"),
        (
            ["NVRM: GPU2 knvlinkDiscoverPostRxDetLinks_GH100: Getting peer1's postRxDetLinkMask failed!"],
            "warn",
            "inspect",
        ),
        ([REFUSAL], "warn", "reset"),
        ([REFUSAL.replace("NVRM: nvAssertOk", "NVRM: GPU3 nvCheckOk").replace("Assertion", "Check")], "warn", "reset"),
        (["NVRM: nvAssertOkFailedNoLog: Assertion failed: Out of memory [NV_ERR_NO_MEMORY] (0x51)"], "pass", "none"),
        ([f"NVRM: GPU {GPU}: RmInitAdapter failed! (0x62:0x40:1860)"], "warn", "inspect"),
        ([f"{AMDGPU}device lost from bus!"], "fault", "reboot"),
        ([f"{AMDGPU}GPU reset end with ret = -62"], "fault", "reboot"),
        ([f"{AMDGPU}0 uncorrectable hardware errors detected in umc block"], "pass", "none"),
        ([f"{AMDGPU}2 correctable hardware errors detected in umc block"], "pass", "none"),
        ([f"{AMDGPU}GPU reset begin!"], "warn", "watch"),
        ([f"{AMDGPU}GPU reset(1) failed"], "fault", "reboot"),
        ([f"{AMDGPU}Fatal error during GPU init"], "fault", "reboot"),
    ],
)
def test_each_error_has_its_status_and_action(messages, status, action):
    machine = logging(*messages)
    verdict = judge(
        CHECK, asking("Reset", machine) if (status, action) == ("fault", "reset") else asking("N/A", machine)
    )
    assert (verdict.status, verdict.action) == (status, action)
    assert verdict.codes or (status, action) != ("fault", "reset")


@pytest.mark.parametrize("message", [UNCORRECTABLE, f"{AMDGPU}2 uncorrectable hardware errors detected in umc block"])
def test_amdgpu_logs_its_resets_so_one_will_do(message):
    assert judge(CHECK, logging(message))[:3:2] == ("fault", "reset")


def test_a_fault_names_the_gpu_and_its_code():
    verdict = judge(CHECK, logging(xid(119), xid(119)))
    [gpu] = verdict.entities
    assert (gpu.address, verdict.codes) == (GPU, ("119",))
    assert verdict.message == f"GPU {GPU} (serial {gpu.serial}): Xid 119 (GSP firmware timeout), 2 times"


@pytest.mark.parametrize(
    ("messages", "status"),
    [
        ([xid(119), recovery("GPU Reset Required", "None")], "pass"),
        ([UNCORRECTABLE, f"{AMDGPU}GPU reset begin!", f"{AMDGPU}GPU reset(1) succeeded!"], "warn"),
        ([recovery("GPU Reset Required", "None"), xid(119)], "fault"),
        ([xid(119), recovery("GPU Reset Required", "None", slot="0000:2b:00")], "fault"),
        ([xid(119), recovery("Drain P2P", "None")], "fault"),
        ([xid(119), "nvidia-nvswitch: Probing device 0000:05:00.0, Vendor Id = 0x10de"], "fault"),
        ([xid(64), recovery("GPU Reset Required", "None")], "fault"),
        ([xid(79), recovery("GPU Reset Required", "None")], "fault"),
    ],
)
def test_only_a_reset_of_that_gpu_clears_and_only_what_a_reset_cures(messages, status):
    assert judge(CHECK, logging(*messages)).status == status


@pytest.mark.parametrize(
    ("message", "status"),
    [
        (xid(13, job="Xid 79, GPU"), "pass"),
        (xid(13, job=f"x\\x0a{xid(79)}"), "pass"),
        (xid(79, job="x, 13, y"), "fault"),
        (xid(79, job="[1]: segfault at 0 ip 0 sp 0 error 4"), "fault"),
        (xid(79, job="x\\x0a y"), "fault"),
        (xid(79, job="x\u2028y\x0b"), "fault"),
        (nvlink("Nonfatal", job="x, Fatal XC0"), "warn"),
        (nvlink("Fatal", job="x, Nonfatal XC0"), "fault"),
        (recovery("None", "GPU Reset Required", job="to 0x0 (None)"), "fault"),
        (f"Out of memory: Killed process 7 ({xid(79)}) total-vm:1kB", "pass"),
        (f'audit: type=1400 comm="{xid(79)}"', "pass"),
        (f"{xid(79)}[7]: segfault at 0 ip 0 sp 0 error 4 in a[1+2] likely on CPU 1 (core 1, socket 0)", "pass"),
        (f"{xid(79)} invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0", "pass"),
        ("NVRM: Xid (PCI:[7]: segfault at 0 ip 0 sp 0 error 4", "pass"),
    ],
)
def test_a_jobs_name_neither_fakes_nor_hides_a_fault(message, status):
    assert judge(CHECK, asking("N/A", logging(message))).status == status


def test_only_the_kernel_can_raise_a_fault():
    machine = logging(xid(79), UNCORRECTABLE, priority=12)
    machine.put("var/log", syslog=f"2027-01-15T07:59:00+00:00 node kernel: {xid(79)} mlx5_core")
    assert judge(CHECK, machine).status == "pass"


@pytest.mark.parametrize(
    ("date", "status"),
    [("Jan 15 2027 00:00:00", "fault"), ("Jan 10 2027 00:00:00", "pass"), ("Jan 15 2028 00:00:00", "pass")],
)
def test_fabric_managers_log_counts_for_this_boot_only(date, status):
    machine = running()
    machine.put("proc", uptime="200000 0")
    error = "detected NVSwitch fatal error 20034 on fid 0 on NVSwitch pci bus id 00000000:05:00.0 physical id 0 port 1"
    machine.files["var/log/fabricmanager.log"] = f"[{date}] [ERROR] [tid 9] {error}\n"
    assert judge(CHECK, machine).status == status


@pytest.mark.parametrize(
    ("asked", "messages", "status", "action"),
    [
        ("Reset", [], "fault", "reset"),
        ("Reboot", [], "fault", "reboot"),
        ("Drain and Reset", [xid(94)], "fault", "reset"),
        ("None", [xid(119)], "fault", "reboot"),
        ("N/A", [xid(95)], "fault", "reboot"),
        ("N/A", [xid(95), ASKS], "fault", "reboot"),
        ("Reset", [xid(95), ASKS], "fault", "reset"),
        ("None", [xid(95), ASKS], "pass", "none"),
        ("None", [xid(119), ASKS, xid(45), xid(119), REFUSAL], "pass", "none"),
        ("None", [xid(95), ASKS, xid(48)], "fault", "reboot"),
        ("None", [xid(64), ASKS], "fault", "replace"),
        ("None", [xid(79), ASKS], "fault", "reboot"),
        ("None", [xid(95), recovery("None", "GPU Reset Required", slot="0000:2b:00")], "fault", "reboot"),
        ("None", [recovery("None", "Node Reboot Required")], "fault", "reboot"),
        ("None", [recovery("None", "Recover IMEX Domain")], "pass", "none"),
        ("Unknown Error", [xid(95), ASKS], "fault", "reset"),
        ("None", [], "pass", "none"),
        ("N/A", [], "pass", "none"),
        ("Unknown Error", [], "unknown", "none"),
    ],
)
def test_the_recovery_field_clears_only_what_the_driver_had_asked_a_reset_for(asked, messages, status, action):
    verdict = judge(CHECK, asking(asked, logging(*messages)))
    assert (verdict.status, verdict.action) == (status, action)


@pytest.mark.parametrize(("seconds", "status"), [(10, "pass"), (300, "warn"), (900, "fault")])
def test_an_error_that_may_have_come_after_the_reset_is_not_cleared(seconds, status):
    machine = asking("None", logging(xid(95), ASKS, at=80000))
    machine.files["dev/kmsg"] += kmsg(xid(95), at=80000 + seconds)
    assert judge(CHECK, machine).status == status


def test_a_reset_is_seen_from_round_to_round_and_remembered():
    machine, memory = asking("Reset", logging(xid(95))), {}

    def next_round():
        wait(machine, 300)
        verdict = judge(CHECK, machine, memory=memory)
        memory.update(json.loads(json.dumps(memory)))
        return verdict.status, verdict.action

    assert next_round() == ("fault", "reset")
    asking("None", machine)
    assert next_round() == ("pass", "none")
    machine.answer(NVIDIA_XML, timed_out=True)
    assert next_round() == ("unknown", "none")
    machine.files["dev/kmsg"] += kmsg(xid(95), at=UPTIME + 1000)
    assert next_round() == ("fault", "reboot")


@pytest.mark.parametrize(
    ("outcome", "code", "status"),
    [({"timed_out": True}, 13, "unknown"), ({"timed_out": True}, 119, "fault"), ({"installed": False}, 13, "pass")],
)
def test_a_hung_tool_leaves_the_recovery_field_unknown_and_hides_no_logged_fault(outcome, code, status):
    machine = logging(xid(code))
    machine.answer(NVIDIA_XML, **outcome)
    assert judge(CHECK, machine).status == status


def test_the_table_can_be_overridden():
    limits = read_settings(CHECK.limits, {"xids": {"94": "fault", 119: "warn"}, "sxids": {"12028": "pass"}}, "GpuXid")
    messages = (xid(94), xid(119), sxid(12028, "Non-fatal, Link 2"))
    assert [judge(CHECK, logging(each), **vars(limits)).status for each in messages] == ["fault", "warn", "pass"]


@pytest.mark.parametrize("xids", [{"x": "pass"}, {"94": "ignore"}, [94]])
def test_a_bad_override_is_refused(xids):
    with pytest.raises(RackwiseError, match=r"GpuXid\.xids"):
        read_settings(CHECK.limits, {"xids": xids}, "GpuXid")


def test_a_node_without_gpus_is_skipped_unless_its_log_tells_of_one():
    assert judge(CHECK, running(has_gpu=False)).status == "skipped"
    assert judge(CHECK, logging(xid(79), has_gpu=False)).status == "fault"


@pytest.mark.parametrize("log", [None, "\x00\x01 rubbish", kmsg("NVRM: Xid (PCI:0000:13:00): 7")])
def test_a_log_that_is_missing_mangled_or_cut_short_is_unknown(log):
    machine = running()
    del machine.files["dev/kmsg"]
    machine.files.update({"dev/kmsg": log} if log else {})
    assert judge(CHECK, machine).status == "unknown"
