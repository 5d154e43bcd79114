"""Fabric Manager, IMEX and DCGM, weighed against what is fitted and declared."""

import json
import textwrap

import pytest
from support.gpus import NVLINK, address, edit_xml, set_xml, verdict
from support.node import model, remove
from unit.health.test_gpu_links import ALL_INACTIVE, BARE_METAL, DCGMI, IMEX, SERVICE, relinked

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.nvidia import H100, Card, add_nvidia

UNIT = "nvidia-fabricmanager.service"
JOINED = "The GPUs have joined their fabric"
RUNNING = "Fabric Manager is running"
ADVICE = ("Run a field diagnostic on the GPU.", "Check DCGM and system logs for errors. Reset GPU. Restart DCGM.")


def without_fabric(name, count, mode="None", switches=0):
    machine = Machine()
    add_nvidia(machine, [Card(H100._replace(name=name), *machine.slot(n, 0, 0)) for n in range(count)])
    for index in range(count):
        edit_xml(machine, index, "<fabric>.*</fabric>", BARE_METAL.replace("None", mode))
    for switch in range(switches):
        machine.function(f"0000:{5 + switch:02x}:00.0", "10de", "1af1", "068000", driver="nvidia-nvswitch")
    return machine


def with_links(machine, count, body):
    for index in range(count):
        relinked(machine, index, lambda __: body)
    return machine


def links(active, inactive=0):
    states = ["25 GB/s"] * active + ["<inactive>"] * inactive
    return "\n".join(f"\t Link {number}: {state}" for number, state in enumerate(states))


def under_systemd(machine, installed=UNIT, running=False):
    remove(machine, "invocation:")
    for unit in ("ssh.service", *([installed] if running else [])):
        machine.link(f"run/systemd/units/invocation:{unit}", "run/systemd/units/1f")
    machine.put("usr/lib/systemd/system", **{installed: "[Unit]"})
    return machine


@pytest.mark.parametrize("unit", [UNIT, "nvidia-fabric-manager.service"])
@pytest.mark.parametrize("declared", [True, None])
@pytest.mark.parametrize(
    "build", [lambda: model("h100"), lambda: without_fabric("NVIDIA A100-SXM4-80GB", 8, switches=6)]
)
def test_a_board_with_switches_needs_fabric_manager_to_keep_running(build, declared, unit):
    stopped = verdict("GpuFabricMgr", under_systemd(build(), unit), fabric_manager=declared)
    assert (stopped.status, stopped.action) == ("fault", "fix-software")
    running = verdict("GpuFabricMgr", under_systemd(build(), unit, running=True), fabric_manager=declared)
    assert (running.status, running.message) == ("pass", RUNNING)


def test_fabric_manager_may_run_in_a_container():
    machine = under_systemd(model("h100"), "other.service")
    assert verdict("GpuFabricMgr", machine, fabric_manager=True)[:2] == ("pass", JOINED)
    under_systemd(machine).put("proc/4242", comm="nv-fabricmanage")
    assert verdict("GpuFabricMgr", machine, fabric_manager=True)[:2] == ("pass", RUNNING)


@pytest.mark.parametrize(
    ("load", "state", "message"),
    [
        ("loaded", "active", RUNNING),
        ("loaded", "failed", "Fabric Manager is not running"),
        ("not-found", "inactive", JOINED),
    ],
)
def test_systemd_is_asked_where_its_files_are_out_of_sight(load, state, message):
    machine = model("h100")
    remove(machine, "invocation:")
    machine.answer(
        ("systemctl", "show", "--property=LoadState,ActiveState", UNIT), f"LoadState={load}\nActiveState={state}\n"
    )
    assert verdict("GpuFabricMgr", machine, fabric_manager=True).message == message


@pytest.mark.parametrize("words", [("--quiet", UNIT), (UNIT,), ("--quiet", UNIT[:-8]), (UNIT[:-8],)])
@pytest.mark.parametrize(("code", "message"), [(0, RUNNING), (3, "Fabric Manager is not running"), (4, JOINED)])
def test_is_active_serves_where_no_unit_file_is_found_and_show_says_nothing(words, code, message):
    machine = under_systemd(model("h100"), "other.service")
    machine.answer(("systemctl", "is-active", *words), exit_code=code)
    assert verdict("GpuFabricMgr", machine, fabric_manager=True).message == message


@pytest.mark.parametrize("words", [("show", "--property=LoadState,ActiveState"), ("is-active", "--quiet")])
@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ({"stderr": "Failed to connect to bus: Host is down", "exit_code": 1}, "unknown"),
        ({"stderr": "Running in chroot, ignoring request."}, "unknown"),
        ({"timed_out": True}, "unknown"),
        ({"installed": False}, "pass"),
    ],
)
def test_systemctl_in_trouble_is_no_evidence(words, answer, status):
    machine = under_systemd(model("h100"), "other.service")
    machine.answer(("systemctl", *words, UNIT), **answer)
    assert verdict("GpuFabricMgr", machine, fabric_manager=True).status == status


def test_a_node_with_another_init_has_no_unit():
    machine = under_systemd(model("h100"), "other.service")
    said = "System has not been booted with systemd as init system (PID 1). Can't operate."
    machine.answer(("systemctl", "show", "--property=LoadState,ActiveState", UNIT), stderr=said, exit_code=1)
    found = verdict("GpuFabricMgr", machine, fabric_manager=True)
    assert (found.status, found.message) == ("pass", "The GPUs have joined their fabric")


def test_a_trays_fabric_is_managed_from_the_switch():
    assert verdict("GpuFabricMgr", under_systemd(model("gb200")), fabric_manager=True)[:2] == ("pass", JOINED)


def test_an_a100_has_no_fabric_state_to_miss():
    assert verdict("GpuFabricMgr", without_fabric("NVIDIA A100-SXM4-80GB", 8), fabric_manager=True).status == "skipped"


def test_mig_suspends_the_fabric_probe():
    assert verdict("GpuFabricMgr", set_xml(model("h100_mig"), 0, state="In Progress", status="N/A")).status == "pass"


def test_an_unhealthy_route_counts_without_a_summary():
    machine = edit_xml(
        model("gb200"), 1, "</fabric>", "<health><route_unhealthy>True</route_unhealthy></health></fabric>"
    )
    assert verdict("GpuFabricMgr", machine).status == "fault"


@pytest.mark.parametrize(("said", "status"), [("READY\n", "pass"), ("Failed to connect to the service\n", "skipped")])
def test_imex_may_run_in_a_container(said, status):
    machine = model("gb200")
    machine.answer(SERVICE, exit_code=3)
    machine.answer(IMEX, said)
    machine.put("proc/7", comm="nvidia-imex-ctl")
    assert verdict("GpuImex", machine, imex=True).status == "fault"
    machine.put("proc/8", comm="nvidia-imex")
    assert verdict("GpuImex", machine, imex=True).status == status


@pytest.mark.parametrize("said", ["Unable to connect to host engine.", "Host engine connection invalid/disconnected"])
def test_dcgmi_without_its_host_engine_watches_nothing(said):
    machine = model("h100")
    machine.answer(DCGMI, f"Error: {said}\n", exit_code=235)
    assert verdict("DcgmiHealth", machine).status == "skipped"


def failing(machine, *messages, kind="GPU"):
    """dcgmi joins a system's messages with commas, and wraps them at 54 columns."""
    system = {"value": "Failure", "overflow": textwrap.wrap(", ".join(messages), 54, break_on_hyphens=False)}
    device = {"value": "Failure", "children": {"Errors": {"children": {"NVLINK system": system}}}}
    machine.answer(
        DCGMI, json.dumps({"body": {"Overall Health": {"value": "Failure"}, kind: {"children": {"0": device}}}})
    )
    return machine


def down(numbers, advice=ADVICE[0]):
    return [f"GPU 0's NvLink link {number} is currently down {advice}" for number in numbers]


@pytest.mark.parametrize("advice", ADVICE)
@pytest.mark.parametrize(("declared", "status"), [(None, "pass"), (0, "pass"), (12, "fault")])
def test_dcgm_calls_the_links_of_a_card_without_a_bridge_down(advice, declared, status):
    machine = with_links(without_fabric("NVIDIA A100 80GB PCIe", 2), 2, ALL_INACTIVE)
    assert verdict("DcgmiHealth", failing(machine, *down(range(12), advice)), nvlinks=declared).status == status


@pytest.mark.parametrize(("declared", "status"), [(None, "warn"), (12, "pass"), (18, "fault")])
def test_a_bridged_card_has_spare_links(declared, status):
    machine = with_links(without_fabric("NVIDIA H100 NVL", 2), 2, links(12, 6))
    assert verdict("DcgmiHealth", failing(machine, *down(range(12, 18))), nvlinks=declared).status == status


def test_a_down_link_on_a_baseboard_is_a_fault_unless_mig_or_boot_explains_it():
    found = verdict("DcgmiHealth", machine := failing(model("h100"), *down([3])))
    assert (found.status, found.entities[0].address) == ("fault", address(0))
    machine.put("proc", uptime="90 0")
    assert verdict("DcgmiHealth", machine).status == "unknown"
    assert verdict("DcgmiHealth", failing(model("h100_mig"), *down([3]))).status == "pass"
    assert verdict("DcgmiHealth", failing(model("h100"), *down([3]), kind="Switch")).status == "warn"


@pytest.mark.parametrize(
    ("message", "status"),
    [
        ("Detected 3 nvlink_replay_error_count NvLink errors on GPU 0's NVLink (should be 0)", "fault"),
        ("200.0 nvlink_flit_crc_error_count NvLink errors found occuring per second on GPU 0", "fault"),
        ("Something that a later DCGM says", "fault"),
        ("Detected symbol BER 1.00e-09 exceeds minimum threshold on GPU 0's NVLink.", "fault"),
        ("Detected effective BER 1.00e-15 exceeds minimum threshold on GPU 0's NVLink.", "warn"),
        ("GPU 0: Fabric State is Failed (4).", "fault"),
        ("GPU 0: Fabric State is NvmlTooOld (6).", "warn"),
        ("Detected 1 Fabric Health: Route Unhealthy for GPU 0", "fault"),
        ("Detected 1 Fabric Health: Bandwidth Degraded for GPU 0", "warn"),
        ("Detected XID 121 for GPU 0", "warn"),
        ("IMEX daemon status is UNAVAILABLE (not READY)", "warn"),
    ],
)
def test_each_of_a_systems_messages_is_weighed(message, status):
    assert verdict("DcgmiHealth", failing(model("h100"), *down([1]), message), nvlinks=0).status == status


@pytest.mark.parametrize("word", ["Sleep", "<sleep>", "SLEEP"])
@pytest.mark.parametrize("declared", [{}, {"nvlinks": 18, "nvlink_gbytes": 50}])
def test_a_sleeping_link_is_up(word, declared):
    asleep = "\n".join(f"\t Link {number}: {word}" for number in range(18))
    assert verdict("NvlinkSpeed", with_links(model("gb200"), 3, asleep), **declared).status == "pass"
    one_dead = with_links(model("gb200"), 3, asleep.replace(word, "<inactive>", 1))
    assert verdict("NvlinkSpeed", one_dead, **declared).status == "fault"


@pytest.mark.parametrize(
    ("name", "count", "mode", "switches", "body", "status"),
    [
        ("NVIDIA GH200 144G HBM3e", 1, "None", 0, ALL_INACTIVE, "skipped"),
        ("NVIDIA GH200 120GB", 4, "None", 0, links(18), "pass"),
        ("NVIDIA H100 80GB HBM3", 2, "Pass-Through", 0, ALL_INACTIVE, "skipped"),
        ("NVIDIA A100-SXM4-40GB", 2, "Pass-Through", 0, links(4, 8), "warn"),
        ("NVIDIA A100-SXM4-40GB", 4, "Pass-Through", 0, links(11, 1), "fault"),
        ("NVIDIA A100-SXM4-40GB", 4, "None", 0, ALL_INACTIVE, "fault"),
        ("NVIDIA A100-SXM4-40GB", 8, "Pass-Through", 0, ALL_INACTIVE, "fault"),
        ("NVIDIA A800-SXM4-80GB", 8, "None", 6, links(8, 4), "pass"),
        ("NVIDIA A800-SXM4-80GB", 8, "None", 6, links(7, 5), "fault"),
    ],
)
def test_only_links_that_have_a_peer_must_be_up(name, count, mode, switches, body, status):
    assert verdict("NvlinkSpeed", with_links(without_fabric(name, count, mode, switches), count, body)).status == status


def test_a_vgpus_guest_is_not_shown_links_or_clocks():
    machine = set_xml(without_fabric("GRID A100D-20C", 1, "VGPU"), 0, clocks_event_reasons="N/A")
    machine.answer(NVLINK, "Not Supported\n", exit_code=3)
    assert {verdict(name, machine).status for name in ("GpuThrottle", "NvlinkSpeed", "GpuFabricMgr")} == {"skipped"}


@pytest.mark.parametrize(("brake", "status"), [("Not Active", "warn"), ("Active", "fault")])
def test_an_idle_gpu_may_be_changing_its_clocks(brake, status):
    reasons = {"gpu_idle": "Active", "hw_slowdown": "Active", "hw_power_brake_slowdown": brake}
    text = "".join(
        f"<clocks_event_reason_{name}>{state}</clocks_event_reason_{name}>" for name, state in reasons.items()
    )
    assert verdict("GpuThrottle", set_xml(model("h100"), 0, clocks_event_reasons=text)).status == status


@pytest.mark.parametrize("name", ["NVIDIA H100 PCIe", "NVIDIA H100 NVL"])
@pytest.mark.parametrize(("dead", "status"), [((), "pass"), ((0,), "warn"), ((6, 7, 8, 9), "warn")])
def test_a_fully_bridged_h100_card_has_six_links_over(name, dead, status):
    inactive = (4, 5, 10, 11, 16, 17, *dead)
    body = "\n".join(f"\t Link {n}: {'<inactive>' if n in inactive else '26.562 GB/s'}" for n in range(18))
    machine = with_links(without_fabric(name, 2), 2, body)
    failing(machine, "GPU 0's NvLink link 4 is currently down")
    assert [verdict(check, machine).status for check in ("NvlinkSpeed", "DcgmiHealth")] == [status] * 2


@pytest.mark.parametrize(
    ("count", "short", "status"), [(8, 2, "fault"), (7, 4, "fault"), (8, 8, "warn"), (4, 2, "warn")]
)
def test_a_board_of_eight_v100s_has_every_link_wired_if_one_gpu_shows_it(count, short, status):
    machine = with_links(without_fabric("Tesla V100-SXM2-32GB", count), count, links(6))
    assert verdict("NvlinkSpeed", with_links(machine, short, links(4, 2))).status == status
