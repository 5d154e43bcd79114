"""The GPU checks where a healthy machine looks unusual: guests and their hosts, MIG, superchips, and GPUs at rest."""

import pytest
from support.checks import NOW, judge
from support.gpus import CHECKS, address, edit_xml, outcome, set_xml, unbind, verdict
from support.node import NVIDIA_XML, folder_of, model, remove

from examples.simulated_fleet.amd import add_mi300x
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.nvidia import H100, Card, add_nvidia

GPU = address(0)
NO_SRAM_COUNTS = {"sram_uncorrectable_parity": "N/A", "sram_uncorrectable_secded": "N/A"}


def one_gpu(product=H100, mig=None, **elements):
    machine = Machine()
    add_nvidia(machine, [Card(product, GPU, mig=mig)])
    return set_xml(machine, 0, **elements)


def amd_below(*ports):
    """Each port is a vendor and a width, from the root port down. The GPU's own link is whole."""
    machine, path = Machine(), ["pci0000:00"]
    for bus, (vendor, width) in enumerate(ports):
        bridge = f"0000:{bus:02x}:01.0"
        machine.put(machine.function(bridge, vendor, "1500", "060400", above=path), current_link_width=width)
        machine.put(folder_of(machine, bridge), max_link_width=16)
        path = [*path, bridge]
    add_mi300x(machine, GPU, path, product="AMD Instinct MI210")
    return machine


@pytest.mark.parametrize("declared", [None, 16])
@pytest.mark.parametrize(
    ("ports", "status"),
    [
        ([("1022", 8), ("1022", 8), ("1022", 16)], "fault"),
        ([("8086", 8), ("1002", 8), ("1002", 16)], "fault"),
        ([("1022", 16), ("1000", 16), ("1000", 8), ("1022", 8), ("1022", 16)], "fault"),
        ([("1022", 16), ("1022", 16), ("1022", 16)], "pass"),
        ([("1022", 4), ("1022", 4), ("1022", 16), ("1002", 16), ("1002", 16)], "pass"),  # below a chipset's switch
        ([("1022", 8), ("1022", 16)], "pass"),  # a root port is no part of a pair
        ([("1022", 16)], "pass"),
    ],
)
def test_an_amd_cards_link_is_the_one_above_its_own_switch(ports, declared, status):
    assert verdict("GpuPcie", amd_below(*ports), pcie_width=declared).status == status


@pytest.mark.parametrize(("width", "status"), [(1, "skipped"), (8, "fault"), (16, "pass")])
def test_a_radeon_narrows_its_link_at_rest(width, status):
    machine = amd_below(("8086", width), ("1002", width), ("1002", 16))
    machine.put(folder_of(machine, GPU), pp_dpm_pcie="0: 2.5GT/s, x1 310Mhz \n1: 16.0GT/s, x16 619Mhz ")
    assert verdict("GpuPcie", machine, pcie_width=16).status == status


def test_a_guests_made_up_port_does_not_judge_an_amd_card():
    machine = amd_below(("1b36", 16))
    machine.put(folder_of(machine, GPU), current_link_width=8)
    machine.put("proc", cpuinfo="processor : 0\nvendor_id : AuthenticAMD\nflags : fpu hypervisor")
    assert verdict("GpuPcie", machine).status == "warn"


@pytest.mark.parametrize(("device_id", "status"), [("74a0", "skipped"), ("74b5", "skipped"), ("74a1", "unknown")])
def test_an_mi300a_and_a_virtual_function_have_no_link_to_read(device_id, status):
    machine = amd_below(("1022", 16))
    machine.put(folder_of(machine, GPU), device=f"0x{device_id}", current_link_width=0)
    assert verdict("GpuPcie", machine, pcie_width=16).status == status


@pytest.mark.parametrize("device_id", ["2342", "2941", "2e12"])
def test_a_superchips_one_lane_is_by_design_whatever_the_tool_says(device_id):
    machine = one_gpu(H100._replace(device_id=device_id), current_link_width="1x", c2c_mode="N/A")
    assert verdict("GpuPcie", machine, pcie_width=16).status == "skipped"


@pytest.mark.parametrize(("errors", "status"), [(0, "pass"), (1, "fault"), ("N/A", "skipped"), ("?", "unknown")])
def test_a_vgpu_guest_is_judged_by_what_it_is_shown(errors, status):
    hidden = {"remapped_rows": "N/A", "link_widths": "N/A", "aggregate": "<sram_uncorrectable>N/A</sram_uncorrectable>"}
    machine = one_gpu(**NO_SRAM_COUNTS, **hidden, dram_uncorrectable=errors)
    mode = "<gpu_virtualization_mode><virtualization_mode>VGPU</virtualization_mode></gpu_virtualization_mode>"
    edit_xml(machine, 0, "</gpu>", f"{mode}</gpu>")
    found = [verdict(name, machine).status for name in ("GpuEcc", "GpuRowRemap", "GpuPcie")]
    assert found == [status, "skipped", "skipped"]


@pytest.mark.parametrize(
    ("of_gpu", "of_device", "status"), [("N/A", 0, "skipped"), ("N/A", 1, "fault"), (0, 1, "fault"), (1, 1, "fault")]
)
def test_mig_devices_count_their_own_errors(of_gpu, of_device, status):
    counts = f"<sram_uncorrectable>{of_gpu}</sram_uncorrectable><dram_uncorrectable>N/A</dram_uncorrectable>"
    own = f"<ecc_error_count><volatile_count><sram_uncorrectable>{of_device}</sram_uncorrectable></volatile_count>"
    machine = one_gpu(mig=["3g.40gb"], volatile=counts)
    found = verdict("GpuEcc", edit_xml(machine, 0, "</mig_device>", f"{own}</ecc_error_count></mig_device>"))
    assert (found.status, found.message.endswith(": 1 uncorrectable ECC error")) == (status, status == "fault")


@pytest.mark.parametrize(("name", "status"), [("NVIDIA RTX A5000", "pass"), ("NVIDIA A40", "unknown")])
def test_only_a_data_centre_gpu_must_count_sram_errors(name, status):
    assert verdict("GpuEcc", one_gpu(product_name=name, **NO_SRAM_COUNTS)).status == status


@pytest.mark.parametrize(("pending", "status", "action"), [("No", "pass", "none"), ("Yes", "fault", "reset")])
def test_a_bank_that_waits_to_be_remapped(pending, status, action):
    banks = f"<remapped_banks><bank_remapper_pending>{pending}</bank_remapper_pending></remapped_banks></gpu>"
    assert outcome("GpuRowRemap", edit_xml(one_gpu(), 0, "</gpu>", banks))[:2] == (status, action)


@pytest.mark.parametrize("driver", ["vfio-pci", "nvgrace_gpu_vfio_pci", "pci-stub", "pci-pf-stub", "pciback"])
def test_a_host_that_keeps_every_gpu_for_guests(driver):
    machine = unbind(one_gpu(), 0, driver)
    assert [verdict(name, machine, count=1).status for name in ("GpuCount", "GpuEcc")] == ["pass", "skipped"]


@pytest.mark.parametrize(
    ("runtime", "power", "status"),
    [
        ("suspended", "D3cold", "skipped"),
        ("suspended", None, "skipped"),  # older kernels have no such file
        ("suspended", "D3hot", "fault"),
        ("active", "D3cold", "fault"),  # which is how the kernel marks a device that failed to wake
        ("error", "D3cold", "fault"),
    ],
)
def test_all_ones_from_a_gpu_that_is_powered_down(runtime, power, status, tmp_path):
    machine = one_gpu()
    folder = folder_of(machine, GPU)
    machine.put(f"{folder}/power", runtime_status=runtime)
    machine.put(folder, **{"power_state": power} if power else {})
    (machine.write(tmp_path) / folder / "config").write_bytes(b"\xff" * 64)
    assert verdict("GpuBus", tmp_path).status == status


@pytest.mark.parametrize(
    ("declared", "found"),
    [(None, ("warn", "watch", [address(3)])), (7, ("pass", "none", [])), (8, ("fault", "fix-software", [address(3)]))],
)
def test_a_gpu_that_the_drivers_options_exclude(declared, found):
    machine = unbind(model("h100"), 3, "nvidia")
    machine.put(f"proc/driver/nvidia/gpus/{address(3)}", information="Model:\t Unknown\nGPU Excluded:\t Yes")
    assert outcome("GpuCount", machine, count=declared) == found
    assert verdict("GpuEcc", machine).status == "pass"


def test_cards_on_nouveau_do_not_make_up_the_declared_number():
    machine = unbind(one_gpu(H100._replace(device_id="2684", pci_class="030000")), 0, "nouveau")
    assert outcome("GpuCount", machine, count=1) == ("fault", "fix-software", [GPU])


def test_a_driver_takes_one_gpu_at_a_time():
    machine = unbind(model("h100"), 7)
    machine.put("proc", uptime="40 0")
    assert verdict("GpuCount", machine).status == "unknown"


@pytest.mark.parametrize(
    ("root", "later", "status"), [("driver", 300, "unknown"), ("driver", 900, "fault"), ("x", 300, "fault")]
)
def test_gpu_operator_has_some_time_to_replace_the_driver(root, later, status):
    machine, memory = one_gpu(), {}
    machine.put(f"run/nvidia/{root}", placeholder="")
    assert judge(CHECKS["GpuCount"], machine, memory=memory).status == "pass"
    remove(unbind(machine, 0), "sys/module/nvidia")
    machine.answer(NVIDIA_XML, installed=False)
    assert judge(CHECKS["GpuCount"], machine, memory=memory, now=NOW + later).status == status


@pytest.mark.parametrize(
    ("root", "upper", "status"),
    [
        ("pci0000:00", "0000:03:00.0", "fault"),
        ("pci0000:00", "0000:03:01.0", "fault"),
        ("pci0000:03", "0000:03:00.0", "fault"),
        ("pci0000:00", "0000:00:01.1", "pass"),
        ("pci0000:00", "0000:03:01.1", "pass"),
    ],
)
def test_an_amd_cards_own_switch_is_found_without_a_root_port_in_sight(root, upper, status):
    machine, path = Machine(), [root]
    for bridge, width in ((upper, 8), ("0000:04:00.0", 16)):
        folder = machine.function(bridge, "1022", "1500", "060400", above=path)
        machine.put(folder, current_link_width=width, max_link_width=16)
        path = [*path, bridge]
    add_mi300x(machine, GPU, path)
    assert verdict("GpuPcie", machine, pcie_width=16).status == status
