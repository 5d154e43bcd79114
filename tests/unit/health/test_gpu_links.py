"""GpuPcie, GpuFabricMgr, NvlinkSpeed, GpuImex and DcgmiHealth, on synthetic nodes and answers."""

import json
import posixpath

import pytest
from support.gpus import NVLINK, address, edit_xml, outcome, set_xml, verdict
from support.node import folder_of, model

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.nvidia import H100, Card, add_nvidia

DCGMI = ("dcgmi", "health", "-c", "-j")
SERVICE = ("systemctl", "is-active", "--quiet", "nvidia-imex.service")
IMEX = ("nvidia-imex-ctl", "-q")
ALL_INACTIVE = "NVML: Unable to retrieve NVLink information as all links are inActive\n"
BARE_METAL = "<gpu_virtualization_mode><virtualization_mode>None</virtualization_mode></gpu_virtualization_mode>"


def cards(count=1, instead_of_fabric=BARE_METAL):
    machine = Machine()
    add_nvidia(machine, [Card(H100._replace(name="NVIDIA H100 PCIe"), *machine.slot(n, 0, 0)) for n in range(count)])
    for index in range(count):
        edit_xml(machine, index, "<fabric>.*</fabric>", instead_of_fabric)
    return machine


def relinked(machine, index, change):
    """Change the lines under one GPU's heading."""
    _empty, *gpus = ("\n" + machine.calls[NVLINK]["stdout"].rstrip()).split("\nGPU ")
    heading, body = gpus[index].split("\n", 1)
    gpus[index] = f"{heading}\n{change(body)}"
    machine.answer(NVLINK, "".join(f"GPU {each}\n" for each in gpus))
    return machine


@pytest.mark.parametrize("declared", [None, 16])
def test_a_narrowed_link_on_a_baseboard(declared):
    amd = model("mi300x")
    amd.put(folder_of(amd, address(2)), current_link_width=8)
    for machine in (amd, set_xml(model("h100"), 2, current_link_width="8x")):
        assert outcome("GpuPcie", machine, pcie_width=declared) == ("fault", "inspect", [address(2)])


@pytest.mark.parametrize(
    ("slot", "virtualization", "declared", "status"),
    [
        (8, BARE_METAL, None, "pass"),
        (16, BARE_METAL, None, "fault"),
        ("", BARE_METAL, None, "warn"),
        (32, BARE_METAL.replace("None", "Pass-Through"), None, "warn"),
        (16, BARE_METAL, 8, "pass"),
        (8, BARE_METAL, 16, "fault"),
    ],
)
def test_a_card_at_half_its_width(slot, virtualization, declared, status):
    machine = set_xml(cards(1, virtualization), 0, current_link_width="8x")
    machine.put(posixpath.dirname(folder_of(machine, address(0))), max_link_width=slot)
    assert verdict("GpuPcie", machine, pcie_width=declared).status == status


def test_the_link_above_an_amd_cards_own_switch_counts():
    machine = model("mi300x")
    downstream = posixpath.dirname(folder_of(machine, address(2)))
    machine.put(downstream, vendor="0x1002", current_link_width=16, max_link_width=16)
    machine.put(posixpath.dirname(downstream), vendor="0x1002", current_link_width=4, max_link_width=16)
    assert outcome("GpuPcie", machine) == ("fault", "inspect", [address(2)])


def test_widths_that_say_nothing():
    assert verdict("GpuPcie", set_xml(model("h100"), 2, current_link_width="N/A")).status == "unknown"
    assert verdict("GpuPcie", set_xml(model("gb200"), 2, current_link_width="1x")).status == "skipped"


@pytest.mark.parametrize(
    ("elements", "status"),
    [
        ({"state": "In Progress", "status": "N/A"}, "fault"),
        ({"status": "Timeout"}, "fault"),
        ({"status": "N/A"}, "unknown"),
        ({"state": "Compl"}, "unknown"),
        ({"state": "N/A"}, "unknown"),
    ],
)
def test_the_fabric_state_of_every_gpu_is_read(elements, status):
    found = outcome("GpuFabricMgr", set_xml(model("h100"), 7, **elements), fabric_manager=True)
    assert (found[0], found[2]) == (status, [address(7)])


@pytest.mark.parametrize(
    ("health", "status"), [("<summary>Unhealthy</summary>", "fault"), ("<bandwidth>Degraded</bandwidth>", "warn")]
)
def test_the_fabrics_own_health(health, status):
    machine = edit_xml(model("gb200"), 1, "</fabric>", f"<health>{health}</health></fabric>")
    assert verdict("GpuFabricMgr", machine).status == status


def test_a_fabric_may_still_be_forming_after_boot():
    machine = set_xml(model("h100"), 0, state="In Progress")
    machine.put("proc", uptime="90 0")
    assert verdict("GpuFabricMgr", machine).status == "unknown"
    assert verdict("GpuFabricMgr", machine, fabric_manager=False).status == "skipped"


@pytest.mark.parametrize("declared", [{}, {"nvlinks": 18, "nvlink_gbytes": 25}])
@pytest.mark.parametrize(
    ("change", "status"),
    [
        (lambda body: body.replace("26.562 GB/s", "<inactive>", 1), "fault"),
        (lambda body: body.replace("26.562", "13.281", 1), "fault"),
        (lambda body: body.split("\n", 1)[1], "fault"),
        (lambda _body: ALL_INACTIVE, "fault"),
        (lambda body: body.replace("26.562 GB/s", "N/A", 1), "unknown"),
        (lambda _body: "", "unknown"),
    ],
)
def test_nvlinks_on_a_baseboard(declared, change, status):
    found = outcome("NvlinkSpeed", relinked(model("h100"), 3, change), **declared)
    assert (found[0], found[2]) == (status, [address(3)])


@pytest.mark.parametrize("declared", [{"nvlinks": 19}, {"nvlink_gbytes": 50}])
def test_nvlinks_that_fall_short_everywhere(declared):
    assert len(verdict("NvlinkSpeed", model("h100"), **declared).entities) == 8


@pytest.mark.parametrize("lines", [0, 1, 5, 19, 30, 8 * 19 - 1])
def test_a_list_of_nvlinks_that_is_cut_short(lines):
    machine = model("h100")
    machine.answer(NVLINK, "".join(machine.calls[NVLINK]["stdout"].splitlines(keepends=True)[:lines]))
    assert verdict("NvlinkSpeed", machine, nvlinks=18).status == "unknown"


def test_cards_need_no_nvlink_unless_it_is_declared():
    unbridged = relinked(relinked(cards(2), 0, lambda _body: ALL_INACTIVE), 1, lambda _body: ALL_INACTIVE)
    assert verdict("NvlinkSpeed", unbridged).status == "skipped"
    assert verdict("NvlinkSpeed", unbridged, nvlinks=12).status == "fault"
    half_bridged = relinked(cards(2), 0, lambda body: body.replace("26.562 GB/s", "<inactive>", 6))
    assert verdict("NvlinkSpeed", half_bridged).status == "warn"
    unbridged.answer(NVLINK, "")
    assert verdict("NvlinkSpeed", unbridged).status == "skipped"


def test_a_guests_only_gpu_has_no_peer():
    machine = Machine()
    add_nvidia(machine, [Card(H100, address(0))])
    assert verdict("NvlinkSpeed", relinked(machine, 0, lambda _body: ALL_INACTIVE)).status == "skipped"


@pytest.mark.parametrize(
    ("name", "argv"), [("NvlinkSpeed", NVLINK), ("DcgmiHealth", DCGMI), ("GpuImex", SERVICE), ("GpuImex", IMEX)]
)
@pytest.mark.parametrize("result", [{"timed_out": True}, {"exit_code": 1, "stderr": "Error: no connection"}])
def test_a_tool_that_hangs_or_fails_is_unknown(name, argv, result):
    machine = model("gb200")
    machine.answer(argv, **result)
    assert verdict(name, machine, imex=True).status == "unknown"


@pytest.mark.parametrize(("said", "status"), [("NOT_READY\n", "fault"), ("REA", "unknown"), ("", "unknown")])
def test_the_state_of_imex(said, status):
    machine = model("gb200")
    machine.answer(IMEX, said)
    assert verdict("GpuImex", machine).status == status


@pytest.mark.parametrize(("declared", "status"), [(True, "fault"), (None, "skipped"), (False, "skipped")])
def test_imex_must_run_only_where_declared(declared, status):
    machine = model("gb200")
    machine.answer(SERVICE, exit_code=3)
    assert verdict("GpuImex", machine, imex=declared).status == status


def dcgm_report(health, *lines):
    errors = {"Errors": {"children": {"NVLINK system": {"value": health, "overflow": lines}}}}
    gpus = {"GPU": {"children": {"4": {"value": health, "children": errors}}}} if lines else {}
    return json.dumps({"header": ["Health Monitor Report"], "body": {"Overall Health": {"value": health}, **gpus}})


@pytest.mark.parametrize(
    ("said", "status", "addresses"),
    [
        (dcgm_report("Failure", "A link", "is down"), "fault", [address(4)]),
        (dcgm_report("Failure"), "fault", []),
        (dcgm_report("Failure", "IMEX is not ready"), "warn", [address(4)]),
        (dcgm_report("Warning", "Errors are rising"), "warn", [address(4)]),
        (dcgm_report("Internal error"), "unknown", []),
        (dcgm_report("Healthy")[:-3], "unknown", []),
        ('{"body": []}', "unknown", []),
        ("Error: Health watches not enabled. Please enable watches.", "skipped", []),
    ],
)
def test_what_dcgm_reports(said, status, addresses):
    machine = model("h100")
    machine.answer(DCGMI, said)
    found = outcome("DcgmiHealth", machine)
    assert (found[0], found[2]) == (status, addresses)


def test_dcgm_is_optional():
    machine = model("h100")
    machine.answer(DCGMI, installed=False)
    assert verdict("DcgmiHealth", machine).status == "skipped"
