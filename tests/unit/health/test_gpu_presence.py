"""GpuCount, GpuBus and GpuDriver, and what all the GPU checks share."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.expect import Expect
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.gpu import xid
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.reader import read_clock, take_reading
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.tools import ToolResult
from hypothesis import given, settings
from hypothesis import strategies as st
from support.checks import judge
from support.gpus import (
    CHECKS,
    NEEDS,
    address,
    edit_xml,
    having,
    log,
    outcome,
    set_xml,
    statuses,
    unbind,
    unplug,
    verdict,
)
from support.node import NVIDIA_XML, folder_of, model, remove

from examples.simulated_fleet.machine import Machine

NO_HANDLE = f"Unable to determine the device handle for GPU{address(2).upper()}: Unknown Error\n"
MISMATCH = "Failed to initialize NVML: Driver/library version mismatch\n"
LOGGED_MISMATCH = "NVRM: API mismatch: the client has the version 1.2.3, but"


def answering(stdout="", **result):
    machine = model("h100")
    machine.answer(NVIDIA_XML, stdout, **result)
    return machine


def without_driver():
    machine = model("h100")
    for index in range(8):
        unbind(machine, index)
    remove(machine, "sys/module/nvidia")
    machine.put("sys/module/loop", refcnt=0)
    return machine


def launches(machine, root, **answers):
    """The programs that one reading for all the GPU checks starts."""
    started = []

    class Tools:
        def run(self, argv):
            if argv[0] == "ip":  # every reading has the RDMA facts
                return ToolResult("absent")
            started.append(" ".join(argv))
            if machine.calls.get(argv, {}).get("timed_out"):
                return ToolResult("unresponsive")
            return answers.get(argv[0].replace("-", "_")) or ToolResult("ok", 0, machine.calls[argv]["stdout"])

    (machine.write(root) / "commands").rename(root / "unused")
    host = Host(str(root), tools=Tools())
    assert take_reading(host, read_clock(host, 0, 0), NEEDS - {"kernel"}, Expect(), {}).crashes == {}
    return started


@pytest.mark.parametrize(
    ("name", "skipped"),
    [
        ("h100", {"GpuBadPages", "GpuImex"}),
        ("h100_mig", {"GpuBadPages", "GpuImex"}),
        ("gb200", {"GpuBadPages", "GpuPcie"}),
        ("mi300x", {"GpuRowRemap", "GpuFabricMgr", "NvlinkSpeed", "GpuImex", "DcgmiHealth"}),
        ("mi300x_cpx", {"GpuRowRemap", "GpuFabricMgr", "NvlinkSpeed", "GpuImex", "DcgmiHealth"}),
        ("cpu", set(CHECKS)),
    ],
)
def test_a_healthy_node_passes_whatever_applies(name, skipped):
    found = statuses(model(name))
    assert found == {check: "skipped" if check in skipped else "pass" for check in CHECKS}


def test_one_reading_makes_one_full_query_and_only_reads(tmp_path):
    assert launches(model("h100"), tmp_path) == [
        "nvidia-smi -q -x",
        "nvidia-smi --query-gpu=pci.bus_id,compute_cap --format=csv,noheader",
        "nvidia-smi nvlink -s",
        "dcgmi health -c -j",
    ]


@pytest.mark.parametrize("machine", [model("cpu"), model("mi300x"), without_driver()])
def test_nothing_is_started_without_nvidias_driver(machine, tmp_path):
    assert launches(machine, tmp_path) == []


def test_nothing_follows_a_hung_query(tmp_path):
    assert launches(model("gb200"), tmp_path, nvidia_smi=ToolResult("unresponsive")) == ["nvidia-smi -q -x"]


def test_a_hung_tool_is_the_drivers_fault_and_leaves_the_rest_unknown(tmp_path):
    root = answering(timed_out=True, survived_kill=True).write(tmp_path)
    found = statuses(root, count=8)
    assert having("fault", found) == {"GpuDriver"}
    assert having("unknown", found) == set(CHECKS) - {"GpuDriver", "GpuBadPages", "GpuImex"}
    assert "unresponsive" in verdict("GpuDriver", root).message
    assert having("fault", statuses(root, count=9)) == {"GpuDriver", "GpuCount", "GpuBus"}


@pytest.mark.parametrize("stdout", ["", "<nvidia_smi_log></nvidia_smi_log>", "<nvidia_smi_log><gpu id="])
def test_an_answer_without_gpus_is_unknown_to_all_that_read_it(stdout):
    assert having("unknown", statuses(answering(stdout))) == set(CHECKS) - {"DcgmiHealth", "GpuBadPages", "GpuImex"}


@settings(max_examples=15)
@given(st.integers(0, 1500), st.text("<>/N-A9 x", max_size=6))
def test_mangled_xml_is_no_crash(start, noise):
    machine = model("gb200")
    xml = machine.calls[NVIDIA_XML]["stdout"]
    machine.answer(NVIDIA_XML, xml[:start] + noise + xml[start + 3 :])
    assert statuses(machine)["GpuEcc"] in ("pass", "unknown", "skipped")


@pytest.mark.parametrize("name", ["h100", "h100_mig", "mi300x_cpx"])
@pytest.mark.parametrize(("declared", "status"), [(7, "fault"), (8, "pass"), (9, "fault")])
def test_physical_gpus_are_counted_and_partitions_are_not(name, declared, status):
    assert verdict("GpuCount", model(name), count=declared).status == status


def test_virtual_functions_are_not_gpus():
    machine = model("h100")
    machine.virtual_functions(address(0), "2330", 2)
    assert verdict("GpuCount", machine, count=8).status == "pass"


def test_a_node_without_any_of_its_gpus():
    assert having("fault", statuses(model("cpu"), count=8)) == {"GpuCount", "GpuBus"}
    assert verdict("GpuCount", model("cpu"), count=0).status == "pass"


def test_an_unreadable_bus_is_unknown():
    machine = Machine()
    remove(machine, "pci")
    assert having("unknown", statuses(machine, count=8)) == set(CHECKS) - {"GpuImex"}


def test_a_gpu_that_the_driver_lacks_needs_no_expectation():
    assert outcome("GpuCount", unbind(model("h100"), 3)) == ("fault", "reboot", [address(3)])
    assert outcome("GpuCount", unbind(model("h100"), 3, "nouveau")) == ("fault", "fix-software", [address(3)])
    assert verdict("GpuCount", answering("No devices were found\n", exit_code=6)).status == "fault"


@pytest.mark.parametrize("declared", [None, 7, 8])
def test_a_gpu_kept_for_a_guest_is_no_fault(declared):
    assert verdict("GpuCount", unbind(model("h100"), 3, "vfio-pci"), count=declared).status == "pass"


def test_a_display_card_is_no_fault():
    machine = model("cpu")
    machine.function("0000:03:00.0", "10de", "128b", "030000", driver="nouveau")
    assert verdict("GpuCount", machine).status == "skipped"


@pytest.mark.parametrize("name", ["GpuCount", "GpuDriver"])
@pytest.mark.parametrize(("uptime", "status"), [(60, "unknown"), (6000, "fault")])
def test_the_driver_has_some_time_to_load(name, uptime, status):
    machine = without_driver()
    machine.put("proc", uptime=f"{uptime} 0")
    assert verdict(name, machine).status == status


@pytest.mark.parametrize("name", ["GpuCount", "GpuBus"])
def test_a_complaint_does_not_stand_in_for_a_lost_gpu(name):
    assert outcome(name, answering(NO_HANDLE, exit_code=255), count=8) == ("fault", "reboot", [address(2)])


def test_a_jobs_name_cannot_lose_a_gpu():
    job = f"<processes><process_name>\n{NO_HANDLE}</process_name></processes></gpu>"
    assert verdict("GpuBus", edit_xml(model("h100"), 0, "</gpu>", job)).status == "pass"


@pytest.mark.parametrize("name", ["GpuCount", "GpuBus"])
def test_a_gpu_that_left_the_list(name):
    assert outcome(name, unplug(set_xml(model("h100"), 5, total="GPU is lost"), 5)) == ("fault", "reboot", [address(5)])
    forgotten = unplug(unbind(model("h100"), 5), 5)
    assert (verdict(name, forgotten).status, verdict(name, forgotten, count=8).status) == ("pass", "fault")


def test_a_gpu_that_only_the_driver_still_knows():
    assert outcome("GpuBus", unplug(model("mi300x"), 1)) == ("fault", "reboot", [address(1)])


@pytest.mark.parametrize("name", ["h100", "mi300x"])
@pytest.mark.parametrize(
    ("device", "config", "status"),
    [
        (address(4), b"\xff" * 64, "fault"),
        (address(4), b"\xff" * 4 + bytes(60), "pass"),
        ("0000:00:00.0", b"\xff" * 64, "pass"),
    ],
)
def test_all_ones_count_only_from_a_gpu(name, device, config, status, tmp_path):
    machine = model(name)
    (machine.write(tmp_path) / folder_of(machine, device) / "config").write_bytes(config)
    assert verdict("GpuBus", tmp_path).status == status


def test_a_gpu_that_the_kernel_saw_fall():
    machine = log(model("h100"), f"NVRM: Xid (PCI:{address(6)[:-2]}): 79, GPU has fallen off the bus.")
    assert outcome("GpuBus", machine) == ("fault", "reboot", [address(6)])


def test_a_library_that_does_not_match():
    assert outcome("GpuDriver", answering(MISMATCH, exit_code=18)) == ("fault", "fix-software", [])
    assert verdict("GpuDriver", log(answering(installed=False), LOGGED_MISMATCH)).status == "fault"
    logged = log(model("h100"), LOGGED_MISMATCH)
    assert verdict("GpuDriver", logged).status == "fault"
    assert judge(CHECKS["GpuDriver"], logged, fail_logged_mismatch=False).status == "warn"


@pytest.mark.parametrize(
    ("said", "status", "action"),
    [
        ("Reset", "fault", "reset"),
        ("Drain and Reset", "fault", "reset"),
        ("Drain P2P", "warn", "restart-job"),
        ("Reboot", "fault", "reboot"),
        ("Insufficient Permissions", "unknown", "none"),
    ],
)
def test_the_drivers_own_recovery_action(said, status, action):
    machine = set_xml(model("h100"), 1, gpu_recovery_action=said)
    assert outcome("GpuDriver", machine) == (status, action, [address(1)])
    assert judge(xid.CHECK, machine)[0:3:2] == (status, action)


@pytest.mark.parametrize("flag", ["reset_required", "drain_and_reset_recommended"])
def test_the_reset_flags_of_older_drivers(flag):
    older = f"<gpu_reset_status><{flag}>Yes</{flag}></gpu_reset_status>"
    machine = edit_xml(model("h100"), 1, "<gpu_recovery_action>None</gpu_recovery_action>", older)
    assert outcome("GpuDriver", machine) == ("fault", "reset", [address(1)])


@pytest.mark.parametrize(
    ("argv", "status"),
    [
        (("nvidia-smi", "--query-gpu=pci.bus_id,compute_cap", "--format=csv,noheader"), "fault"),
        (("nvidia-smi", "nvlink", "-s"), "fault"),
        (("dcgmi", "health", "-c", "-j"), "pass"),
    ],
)
def test_no_gpu_tool_follows_one_that_hangs_later(argv, status, tmp_path):
    machine = model("gb200")
    machine.answer(argv, timed_out=True, survived_kill=True)
    assert [each for each in launches(machine, tmp_path) if not each.startswith("systemctl")][-1] == " ".join(argv)
    assert verdict("GpuDriver", machine).status == status


@pytest.mark.parametrize("driver", [None, "amdgpu"])
@pytest.mark.parametrize(
    ("name", "declared", "status"), [("cpu", None, "skipped"), ("h100", 8, "pass"), ("h100", 9, "fault")]
)
def test_a_processors_own_graphics_do_not_count(driver, name, declared, status):
    machine = model(name)
    machine.function("0000:03:00.0", "1002", "164e", "030000", driver=driver)
    assert verdict("GpuCount", machine, count=declared).status == status


@pytest.mark.parametrize("ids", [("10de", "1e04"), ("1002", "744c")])
def test_a_graphics_card_still_needs_its_driver(ids):
    machine = model("cpu")
    machine.function("0000:03:00.0", *ids, "030000")
    assert verdict("GpuCount", machine).status == "fault"
