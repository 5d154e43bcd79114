"""GpuEcc, GpuRowRemap, GpuBadPages and GpuThrottle, on synthetic nodes."""

import pytest
from support.gpus import address, edit_xml, log, outcome, set_xml, unbind, verdict
from support.node import NVIDIA_XML, folder_of, model, remove

from examples.simulated_fleet.nvidia import add_ecc_error


def amd(folder="ras", **files):
    machine = model("mi300x")
    machine.put(f"{folder_of(machine, address(2))}/{folder}", **files)
    return machine


def expected(status, action):
    return status, action, [] if status == "pass" else [address(2)]


def test_an_ecc_error_is_pinned_on_its_gpu_by_address():
    machine = model("h100")
    add_ecc_error(machine, 5)
    found = verdict("GpuEcc", unbind(machine, 1))
    assert (found.status, found.action) == ("fault", "reset")
    assert [(each.address, int(each.serial)) for each in found.entities] == [
        (address(5), machine.number("serial", address(5)))
    ]


@pytest.mark.parametrize(
    ("elements", "status", "action"),
    [
        ({"sram_uncorrectable_parity": 1}, "fault", "reset"),
        ({"sram_uncorrectable_secded": 1}, "fault", "reset"),
        ({"sram_threshold_exceeded": "Yes"}, "fault", "replace"),
        ({"sram_threshold_exceeded": "Y#s"}, "unknown", "none"),
        ({"sram_threshold_exceeded": "N/A"}, "pass", "none"),
        ({"aggregate": "<dram_uncorrectable>3</dram_uncorrectable>"}, "warn", "watch"),
        ({"volatile": "<double_bit><l1_cache>N/A</l1_cache><total>2</total></double_bit>"}, "fault", "reset"),
        ({"volatile": "<double_bit><l1_cache>N/A</l1_cache><total>0</total></double_bit>"}, "pass", "none"),
        ({"dram_uncorrectable": "N/A"}, "unknown", "none"),
        ({"dram_uncorrectable": "-1"}, "unknown", "none"),
        ({"volatile": "N/A"}, "unknown", "none"),
        ({"sram_uncorrectable_parity": "N/A", "dram_uncorrectable": 1}, "fault", "reset"),
    ],
)
def test_nvidia_ecc(elements, status, action):
    assert outcome("GpuEcc", set_xml(model("h100"), 2, **elements)) == expected(status, action)


def test_ecc_that_is_off_is_skipped():
    machine = model("gb200")
    for index in range(4):
        set_xml(machine, index, current_ecc="Disabled", dram_uncorrectable="N/A")
    assert verdict("GpuEcc", machine).status == "skipped"


def test_a_garbled_gpu_hides_no_others_fault():
    machine = edit_xml(set_xml(model("h100"), 2, dram_uncorrectable=1), 0, 'id="[^"]*"', 'id="?"')
    assert outcome("GpuEcc", machine) == expected("fault", "reset")


@pytest.mark.parametrize(
    ("files", "status", "action"),
    [
        ({"umc_err_count": "ue: 0\nce: 900"}, "pass", "none"),
        ({"umc_err_count": "ue: 5\nce: 0"}, "warn", "watch"),
        ({"umc_err_count": "ue: 5\nce: 0", "gfx_err_count": "ue: 1\nce: 0"}, "fault", "reset"),
        ({"aca_umc": "ue: 0\nce: 0\nde: 1"}, "warn", "watch"),
        ({"umc_err_count": "ue:"}, "unknown", "none"),
        ({"umc_err_count": "", "gfx_err_count": "ue: 6\nce: 0"}, "fault", "reset"),
    ],
)
def test_amd_ecc(files, status, action):
    assert outcome("GpuEcc", amd(**files)) == expected(status, action)


def test_thresholds_can_be_set():
    assert verdict("GpuEcc", amd(umc_err_count="ue: 1"), {"amd_uncorrectable": 0}).status == "fault"
    machine = set_xml(model("h100"), 2, dram_uncorrectable=1, remapped_row_unc=9)
    assert verdict("GpuEcc", machine, {"uncorrectable": 1}).status == "warn"
    assert verdict("GpuRowRemap", machine, {"uncorrectable_rows": 8}).status == "fault"


def test_an_amd_error_that_only_the_kernel_saw():
    line = f"amdgpu {address(2)}: amdgpu: 1 uncorrectable hardware errors detected in umc block"
    assert outcome("GpuEcc", log(model("mi300x"), line)) == expected("fault", "reset")


@pytest.mark.parametrize("name", ["GpuEcc", "GpuBadPages"])
def test_amd_cards_without_ras_are_skipped(name):
    machine = model("mi300x")
    remove(machine, "/ras/")
    assert verdict(name, machine).status == "skipped"


@pytest.mark.parametrize(
    ("elements", "status", "action"),
    [
        ({"remapped_row_failure": "Yes"}, "fault", "replace"),
        ({"remapped_row_pending": "Yes"}, "fault", "reset"),
        ({"remapped_row_pending": "1"}, "fault", "reset"),
        ({"remapped_row_corr": 7}, "pass", "none"),
        ({"remapped_row_unc": 512}, "warn", "watch"),
        ({"remapped_row_unc": 513}, "fault", "replace"),
        ({"remapped_row_failure": "N/A"}, "unknown", "none"),
        ({"remapped_rows": "N/A"}, "unknown", "none"),
        ({"ecc_errors": "<channel_repair_pending>Yes</channel_repair_pending>"}, "fault", "reset"),
        ({"ecc_errors": "<unrepairable_memory>Yes</unrepairable_memory>"}, "fault", "replace"),
    ],
)
def test_row_remapping(elements, status, action):
    assert outcome("GpuRowRemap", set_xml(model("h100"), 2, **elements)) == expected(status, action)


@pytest.mark.parametrize(
    ("flags", "status", "action"),
    [("RR", "pass", "none"), ("RP", "fault", "reset"), ("F?", "fault", "replace"), ("R?", "unknown", "none")],
)
def test_bad_pages(flags, status, action):
    pages = "\n".join(f"0x{page:08x} : 0x00001000 : {flag}" for page, flag in enumerate(flags))
    assert outcome("GpuBadPages", amd(gpu_vram_bad_pages=pages)) == expected(status, action)


@pytest.mark.parametrize(
    ("reason", "state", "status", "action"),
    [
        ("hw_slowdown", "Active", "fault", "inspect"),
        ("hw_thermal_slowdown", "Active", "fault", "inspect"),
        ("hw_power_brake_slowdown", "Active", "fault", "inspect"),
        ("sw_thermal_slowdown", "Active", "warn", "watch"),
        ("sw_power_cap", "Active", "pass", "none"),
        ("hw_slowdown", "N/A", "unknown", "none"),
    ],
)
def test_nvidia_slowdowns(reason, state, status, action):
    machine = set_xml(model("h100"), 2, **{f"clocks_event_reason_{reason}": state})
    assert outcome("GpuThrottle", machine) == expected(status, action)


@pytest.mark.parametrize(("now", "status"), [(99000, "pass"), (100000, "fault"), ("", "unknown")])
def test_amd_temperatures(now, status):
    assert verdict("GpuThrottle", amd("hwmon/hwmon2", temp2_input=now)).status == status


@pytest.mark.parametrize(
    ("product", "mode", "status"),
    [
        ("NVIDIA H100 PCIe", "None", "unknown"),
        ("NVIDIA H100-20C", "VGPU", "skipped"),
        ("NVIDIA RTX A400", "None", "skipped"),
    ],
)
def test_no_word_of_ecc_is_unknown_where_there_always_is_some(product, mode, status):
    machine = model("gb200")
    guest = (
        f"<gpu_virtualization_mode><virtualization_mode>{mode}</virtualization_mode></gpu_virtualization_mode></gpu>"
    )
    for index in range(4):
        set_xml(machine, index, product_name=product, current_ecc="N/A", ecc_errors="N/A", remapped_rows="N/A")
        edit_xml(machine, index, "</gpu>", guest)
    assert [verdict(name, machine).status for name in ("GpuEcc", "GpuRowRemap")] == [status, status]


@pytest.mark.parametrize(
    "name",
    [
        "</processes>",
        '</processes></gpu><gpu id="00000000:43:00.0"><remapped_rows>N/A</remapped_rows><processes>',
        '</processes></gpu><gpu id="00000000:EE:00.0"><remapped_rows><remapped_row_failure>Yes'
        "</remapped_row_failure></remapped_rows><processes>",
    ],
)
@pytest.mark.parametrize("gap", ["", "\n  "])
def test_a_jobs_name_neither_fakes_nor_hides_a_fault(name, gap):
    jobs = f"<processes>{gap}<process_info><process_name>{name}</process_name></process_info>{gap}</processes>\n</gpu>"
    machine = set_xml(model("h100"), 2, remapped_row_pending="Yes")
    edit_xml(machine, 1, "</gpu>", "<processes></processes></gpu>")
    for index in (2, 5):
        edit_xml(machine, index, "</gpu>", jobs)
    assert outcome("GpuRowRemap", machine) == expected("fault", "reset")


def test_lists_of_processes_in_xml_without_line_breaks():
    machine = set_xml(model("h100"), 2, remapped_row_pending="Yes")
    xml = machine.calls[NVIDIA_XML]["stdout"].replace("</gpu>", "<processes><pid>7</pid></processes></gpu>")
    machine.answer(NVIDIA_XML, xml.replace("\n", ""))
    assert outcome("GpuRowRemap", machine) == expected("fault", "reset")


def test_an_address_that_is_there_twice_is_garbled():
    machine = edit_xml(model("h100"), 1, 'id="[^"]*"', f'id="0000{address(2)}"')
    assert [verdict(name, machine).status for name in ("GpuCount", "GpuEcc")] == ["unknown", "unknown"]
