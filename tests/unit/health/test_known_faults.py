"""A known fault lasts until a good reading, and no longer."""

import json
import re

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.registry import CHECKS
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.cache import CheckRequest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.refresh import refresh
from support.gpus import NVLINK, address, log, set_xml, unbind, unplug
from support.logs import kmsg, set_counters, wait, xid
from support.node import NVIDIA_XML, model, remove

from examples.simulated_fleet.adapters import add_connectx
from examples.simulated_fleet.oracle import answer_ip, answer_mlxlink, answer_mlxreg, answer_snap, answer_wpa_cli

GPUS, NPUS = {"gpu": {"count": 8}}, {"npu": {"count": 8}}
RAILS, NAMED = {"rdma": {"ports": 8, "rate_gbps": 400}}, {"rdma": {"devices": ["mlx5_0", "2C:00.0"]}}
SHAPE = {"shape": "BM.GPU.H100.8"}
MLXLINK = ("mlxlink", "-d", "mlx5_1", "-c", "--json")
DCGMI = ("dcgmi", "health", "-c", "-j")
IMEX_SERVICE = ("systemctl", "is-active", "--quiet", "nvidia-imex.service")
AMD_ERROR = f"amdgpu {address(2)}: amdgpu: 1 uncorrectable hardware errors detected in umc block"
AMD_RESET = f"amdgpu {address(2)}: amdgpu: GPU reset(1) succeeded!"


@pytest.fixture
def passes(tmp_path):
    """A check's status in each of several passes. Each step changes a healthy machine."""

    def run(check, name, expect, *steps, **config):
        config = {"expect": expect, "checks": {each: "off" for each in CHECKS if each != check}, **config}
        root, seen = tmp_path / "root", []
        for number, step in enumerate(steps):
            machine = model(name)
            step(machine)
            request = CheckRequest(str(machine.write(root)), config, state_dir=str(tmp_path / "state"), max_age=0)
            seen.append(refresh(request).checks[check].status)
            root.rename(tmp_path / f"root{number}")
        return seen

    return run


def well(_machine):
    pass


def both(*steps):
    return lambda machine: [step(machine) for step in steps]


def gpu(**elements):
    return lambda machine: set_xml(machine, 2, **elements)


def says(argv, stdout="", **outcome):
    return lambda machine: machine.answer(argv, stdout, **outcome)


def edits(argv, pattern, new):
    return lambda machine: machine.answer(argv, re.sub(pattern, new, machine.calls[argv]["stdout"], count=1))


def without(part):
    return lambda machine: remove(machine, part)


def port(name="mlx5_1", **files):
    return lambda machine: machine.put(machine.links[f"sys/class/infiniband/{name}"] + "/ports/1", **files)


def down(name="mlx5_1"):
    return port(name, state="1: DOWN", phys_state="2: Polling")


def supplicant(state):
    return lambda machine: answer_wpa_cli(machine, "rdma1", state)


def counters(hours=0, **values):
    return lambda machine: (set_counters(machine, "mlx5_1", **values), wait(machine, hours * 3600))


def flaps(slot):
    lines = [f"mlx5_core {slot} eth7: Link {state}" for state in ("down", "up")] * 3
    return lambda machine: machine.files.update({"dev/kmsg": kmsg(*lines)})


def vanishes(machine):
    unplug(unbind(machine, 2), 2)


def goes_to_a_guest(machine):
    unbind(machine, 2, "vfio-pci")


def no_driver(machine):
    for index in range(8):
        unbind(machine, index)


def npu_is_gone(machine):
    reply = json.loads(machine.calls["rbln-smi", "-j"]["stdout"])
    machine.answer(("rbln-smi", "-j"), json.dumps({**reply, "devices": reply["devices"][:-1]}))
    for part in (address(0), "rbln0"):
        remove(machine, part)


def bad_signal(machine):
    answer_mlxlink(machine, "mlx5_1", {"Effective Physical BER": "1E-6"})


SMI_FAILS = says(NVIDIA_XML, exit_code=1)
NO_ECC = gpu(current_ecc="N/A", ecc_errors="N/A", remapped_rows="N/A")


@pytest.mark.parametrize(
    ("check", "name", "expect", "broken", "unread"),
    [
        ("GpuEcc", "h100", {}, gpu(dram_uncorrectable=1), vanishes),
        ("GpuEcc", "h100", {}, gpu(dram_uncorrectable=1), NO_ECC),
        ("GpuEcc", "h100", {}, gpu(sram_threshold_exceeded="Yes"), gpu(sram_threshold_exceeded="N/A")),
        ("GpuRowRemap", "h100", {}, gpu(remapped_row_failure="Yes"), goes_to_a_guest),
        ("GpuRowRemap", "h100", {}, gpu(remapped_row_unc=600), NO_ECC),
        ("GpuCount", "h100", GPUS, vanishes, both(without("sys/bus/pci"), without("proc/driver"), SMI_FAILS)),
        ("GpuCount", "h100", {}, lambda machine: unbind(machine, 2), vanishes),
        ("GpuBus", "h100", GPUS, vanishes, without("sys/bus/pci")),
        ("GpuBus", "h100", {}, gpu(total="GPU is lost"), vanishes),
        ("GpuPcie", "h100", {}, gpu(current_link_width="8x"), vanishes),
        ("GpuFabricMgr", "h100", {}, gpu(status="Timeout"), gpu(state="N/A")),
        ("GpuThrottle", "h100", {}, gpu(clocks_event_reason_hw_slowdown="Active"), SMI_FAILS),
        ("GpuXid", "h100", {}, gpu(gpu_recovery_action="Reset"), gpu(gpu_recovery_action="N/A")),
        ("GpuDriver", "h100", {}, gpu(gpu_recovery_action="Reset"), gpu(gpu_recovery_action="N/A")),
        ("GpuDriver", "h100", {}, says(NVIDIA_XML, timed_out=True, survived_kill=True), SMI_FAILS),
        ("GpuDriver", "h100", {}, no_driver, vanishes),
        ("NvlinkSpeed", "h100", {}, edits(NVLINK, "26.562 GB/s", "<inactive>"), says(NVLINK)),
        ("DcgmiHealth", "h100", {}, edits(DCGMI, "Healthy", "Failure"), says(DCGMI, installed=False)),
        (
            "GpuImex",
            "gb200",
            {"gpu": {"imex": True}},
            says(IMEX_SERVICE, exit_code=3),
            says(IMEX_SERVICE, timed_out=True),
        ),
        ("RdmaLink", "h100", RAILS, down(), port(state="N/A")),
        ("RdmaLink", "h100", RAILS, port(rate="200 Gb/sec (4X)"), port(rate="N/A")),
        ("RdmaLink", "h100", RAILS, without("infiniband/mlx5_1"), port(state="N/A")),
        ("RdmaLink", "h100", RAILS, without("mlx5_1/ports"), port(state="N/A")),
        ("RdmaLink", "h100", NAMED, without("infiniband/mlx5_1"), without("sys/class/infiniband")),
        ("RdmaLink", "h100", {}, port(rate="100 Gb/sec (1X)"), port(rate="N/A")),
        ("RdmaLink", "oci_h100", {}, bad_signal, says(MLXLINK, installed=False)),
        ("RdmaWpaAuth", "oci_h100", {}, supplicant("HELD"), supplicant(None)),
        ("RdmaWpaAuth", "oci_h100", {}, supplicant("HELD"), supplicant("CONNECTING")),
        ("RdmaWpaAuth", "oci_h100", SHAPE, supplicant(None), supplicant("N/A")),
        (
            "RdmaRttcc",
            "oci_h100",
            {},
            lambda machine: answer_mlxreg(machine, "mlx5_1", 1),
            without("infiniband/mlx5_1"),
        ),
        (
            "IpAddress",
            "oci_h100",
            {"rdma": {"ports": 16, "addresses": True}},
            lambda machine: answer_ip(machine, {"rdma1": ""}),
            without("/net/"),
        ),
        (
            "OcaVersion",
            "oci_h100",
            {},
            lambda machine: answer_snap(machine, "1.4.0-1"),
            lambda machine: answer_snap(machine, "N/A"),
        ),
        (
            "CpuProfile",
            "oci_h100",
            {"cpu": {"governor": "performance"}},
            lambda machine: machine.put("sys/devices/system/cpu/cpu1/cpufreq", scaling_governor="powersave"),
            without("cpufreq"),
        ),
        ("NpuCount", "atom", NPUS, npu_is_gone, both(npu_is_gone, without("sys/bus/pci"))),
        ("NpuBus", "atom", NPUS, npu_is_gone, without("sys/bus/pci")),
        ("NpuStatus", "atom", {}, lambda machine: machine.put("sys/class/rebellions/rbln0", status=4), npu_is_gone),
    ],
)
def test_a_fault_lasts_until_its_repair_is_seen(passes, check, name, expect, broken, unread):
    assert passes(check, name, expect, broken, unread, well) == ["fault", "fault", "pass"]


@pytest.mark.parametrize(
    ("check", "name", "expect", "steps", "status"),
    [
        ("RdmaLink", "h100", RAILS, (down(), says(MLXLINK, exit_code=1)), "unknown"),
        ("RdmaLink", "h100", RAILS, (without("infiniband/mlx5_2"), says(MLXLINK, exit_code=1)), "unknown"),
        (
            "RdmaErrors",
            "h100",
            {},
            (
                well,
                counters(0.1, symbol_error=500),
                counters(9, symbol_error=500, local_link_integrity_errors=0, link_error_recovery="N/A"),
            ),
            "unknown",
        ),
        ("RdmaLinkFlapping", "h100", {}, (well, counters(0.1, link_downed=3), counters(9, link_downed=3)), "pass"),
        ("RdmaLinkFlapping", "h100", {}, (flaps("0000:2c:00.0"), counters(9, link_downed="N/A")), "unknown"),
        (
            "RdmaLinkFlapping",
            "h100",
            {},
            (flaps("0000:ee:00.0"), both(counters(9), lambda machine: add_connectx(machine, "mlx5_9", "0000:ee:00.0"))),
            "pass",
        ),
        (
            "GpuEcc",
            "mi300x",
            {},
            (lambda machine: log(machine, AMD_ERROR), lambda machine: log(machine, AMD_ERROR, AMD_RESET)),
            "pass",
        ),
        (
            "GpuXid",
            "mi300x",
            {},
            (lambda machine: log(machine, AMD_ERROR), lambda machine: log(machine, AMD_ERROR, AMD_RESET)),
            "warn",
        ),
        ("GpuCount", "h100", {}, (lambda machine: unbind(machine, 2), goes_to_a_guest), "pass"),
        (
            "GpuImex",
            "gb200",
            {},
            (says(("nvidia-imex-ctl", "-q"), "NOT_READY"), says(IMEX_SERVICE, exit_code=3)),
            "skipped",
        ),
    ],
)
def test_nothing_else_keeps_a_fault_that_is_over(passes, check, name, expect, steps, status):
    assert passes(check, name, expect, *steps)[-2:] == ["fault", status]


def test_a_spare_port_is_suspected_only_while_a_rail_is_missing(passes):
    spare = port("mlx5_7", state="1: DOWN", phys_state="3: Disabled")
    assert passes("RdmaLink", "h100", {"rdma": {"ports": 7}}, both(spare, down()), spare) == ["fault", "pass"]


@pytest.mark.parametrize("check", ["GpuCount", "GpuBus"])
@pytest.mark.parametrize(("declared", "status"), [(8, "warn"), (9, "fault")])
def test_a_silence_for_a_fallen_gpu_covers_its_place_in_the_count(passes, check, declared, status):
    falls = both(vanishes, lambda machine: log(machine, xid(79, slot=address(2)[:-2])))
    silence = {"check": check, "device": address(2), "reason": "on order", "until": "2999-01-01"}
    assert passes(check, "h100", {"gpu": {"count": declared}}, falls, silences=[silence]) == [status]
