"""The GPU checks on captures. Text from ``nvidia-smi -q`` is first carried over to the XML that the checks read."""

import re
from xml.etree import ElementTree

import pytest
from support.gpus import NVLINK, having, log, outcome, statuses, verdict
from support.node import NVIDIA_XML, folder_of, model

from examples.simulated_fleet.amd import add_mi300x
from examples.simulated_fleet.machine import Machine

# The text's names whose elements are not simply the same words, with the block that they are in where that matters.
ELEMENTS = {
    "mig_mode/current": "current_mig",
    "ecc_mode/current": "current_ecc",
    "sram_uncorrectable_sec_ded": "sram_uncorrectable_secded",
    "remapped_rows/uncorrectable_error": "remapped_row_unc",
    "remapped_rows/pending": "remapped_row_pending",
    "remapping_failure_occurred": "remapped_row_failure",
    "single_bit_ecc": "multiple_single_bit_retirement/retired_count",
    "double_bit_ecc": "double_bit_retirement/retired_count",
    "pending_page_blacklist": "pending_blacklist",
    "gpu_link_info": "pci_gpu_link_info",
    "link_width": "link_widths",
    "link_widths/max": "max_link_width",
    "link_widths/current": "current_link_width",
    "gpu_uuid": "uuid",
    "serial_number": "serial",
}
ANY_GPU = "00000000:01:00.0"


def as_xml(text):
    root = ElementTree.Element("nvidia_smi_log")
    _head, *parts = re.split(r"(?m)^GPU ([0-9A-F]{8}:\S+)$", text)
    for address, body in zip(parts[::2], parts[1::2], strict=True) if parts else [(ANY_GPU, text)]:
        blocks = [(-1, ElementTree.SubElement(root, "gpu", id=address))]
        for indent, label, value in re.findall(r"(?m)^( *)([A-Za-z][^:\n]*?) *(?:: (.*))?$", body):
            while blocks[-1][0] >= len(indent):
                blocks.pop()
            element, name = blocks[-1][1], re.sub(r"\W+", "_", label.lower())
            if element.tag == "clocks_event_reasons":
                name = f"clocks_event_reason_{name}"
            for tag in ELEMENTS.get(f"{element.tag}/{name}", ELEMENTS.get(name, name)).split("/"):
                element = ElementTree.SubElement(element, tag)
            element.text = value
            if not value:
                blocks.append((len(indent), element))
    return ElementTree.tostring(root, encoding="unicode")


def node_with(xml):
    machine = Machine()
    machine.answer(NVIDIA_XML, xml)
    for address in re.findall(r'<gpu id="0*([0-9A-F]{4}:[^"]+)"', xml):
        machine.function(address.lower(), "10de", "2330", "030200", driver="nvidia")
    return machine


@pytest.fixture
def sample(samples):
    return lambda name: (samples / "health" / name).read_text()


def test_no_healthy_xml_gives_a_fault(samples):
    files = [path for path in (samples / "nvidia-smi/xml").iterdir() if "lost" not in path.name]
    assert files
    for path in files:
        found = statuses(node_with(path.read_text()))
        assert having("fault", found) == set(), path.name
        if path.name != "gtx-1070-ti.xml":  # which is cut down to a few elements
            assert having("unknown", found) <= {"NvlinkSpeed", "DcgmiHealth"}, path.name


@pytest.mark.parametrize("name", ["h100x8-570.xml", "qx-b200.xml"])
def test_a_baseboard_passes_as_declared(samples, name):
    found = statuses(node_with((samples / "nvidia-smi/xml" / name).read_text()), count=8, pcie_width=16)
    assert set(found) - having("pass", found) == {"NvlinkSpeed", "DcgmiHealth", "GpuBadPages", "GpuImex"}


def test_no_healthy_text_gives_a_fault(samples):
    files = [*(samples / "nvidia-smi/captures").glob("*/query.txt"), samples / "nvidia-smi/text/rtx4090x8-535.txt"]
    for path in files:
        found = statuses(node_with(as_xml(path.read_text())))
        assert having("fault", found) == set(), path
        assert {"GpuCount", "GpuPcie", "GpuThrottle"} <= having("pass", found), path


@pytest.mark.parametrize(
    "name",
    ["amd/kfd-mi210.tar.gz", "amd/kfd-mi308x.tar.gz", "amd/kfd-vega10.tar.gz", "sysfs/nvidiagpunumanodes.tar.bz2"],
)
def test_no_healthy_tree_gives_a_fault(unpack, name):
    found = statuses(unpack(name, "sys/class/kfd/kfd" if "kfd" in name else ""))
    assert (having("fault", found), found["GpuCount"]) == (set(), "pass")


def test_the_mock_with_a_lost_gpu(samples):
    machine = node_with((samples / "nvidia-smi/xml/mock-gb200-lost.xml").read_text())
    assert having("fault", statuses(machine)) == {"GpuCount", "GpuBus", "GpuEcc", "GpuRowRemap"}
    assert outcome("GpuCount", machine)[2] == ["0000:0b:00.0"]


@pytest.mark.parametrize(
    ("name", "check", "action", "gpus", "passing"),
    [
        ("q-a10-remap-pending.txt", "GpuRowRemap", "reset", 1, {"GpuEcc"}),
        ("q-h100-hw-slowdown.txt", "GpuThrottle", "inspect", 8, {"GpuEcc", "GpuRowRemap", "GpuFabricMgr"}),
        ("q-a100-remap-pending.excerpt.txt", "GpuRowRemap", "reset", 1, {"GpuEcc"}),
        ("q-sram-uncorrectable.excerpt.txt", "GpuEcc", "reset", 1, set()),
        ("q-remap-failure.excerpt.txt", "GpuRowRemap", "replace", 1, set()),
        ("q-retired-pages-pending.txt", "GpuRowRemap", "reset", 4, set()),
    ],
)
def test_each_faulty_query_fails_its_own_check(sample, name, check, action, gpus, passing):
    machine = node_with(as_xml(sample(f"nvidia-smi/{name}")))
    found, failed = statuses(machine), verdict(check, machine)
    assert (having("fault", found), failed.action, len(failed.entities)) == ({check}, action, gpus)
    assert passing <= having("pass", found)


def test_a_field_that_fails_only_warns(sample):
    found = statuses(node_with(as_xml(sample("nvidia-smi/q-4090-unknown-error-field.txt"))))
    assert (having("fault", found), having("warn", found)) == (set(), {"GpuDriver"})
    assert (found["GpuEcc"], found["GpuPcie"]) == ("skipped", "pass")


def test_a_lost_gpus_line(sample):
    machine = model("h100")
    machine.answer(NVIDIA_XML, sample("nvidia-smi/gpu-lost.txt"), exit_code=255)
    assert outcome("GpuCount", machine) == ("fault", "reboot", ["0000:91:00.0"])


@pytest.mark.parametrize("exit_code", [0, 18])
def test_a_version_mismatch(sample, exit_code):
    machine = model("h100")
    machine.answer(NVIDIA_XML, sample("nvidia-smi/version-mismatch.txt"), exit_code=exit_code)
    found = statuses(machine)
    assert (having("fault", found), found["GpuEcc"], found["GpuRowRemap"]) == ({"GpuDriver"}, "unknown", "unknown")


@pytest.mark.parametrize("declared", [{}, {"nvlinks": 12, "nvlink_gbytes": 25}])
@pytest.mark.parametrize(
    ("name", "mig_gpus", "status"),
    [
        ("nvlink-a100-ok.txt", 0, "pass"),
        ("nvlink-all-inactive.txt", 0, "fault"),
        ("nvlink-all-inactive.txt", 8, "skipped"),
    ],
)
def test_nvlink(sample, declared, name, mig_gpus, status):
    machine = model("h100", mig_gpus=mig_gpus)
    machine.answer(NVLINK, sample(f"nvidia-smi/{name}"))
    assert verdict("NvlinkSpeed", machine, **declared).status == status


def logged(machine, text):
    return log(machine, *re.findall(r"(?m)^\[[ 0-9.]+\] (.*)", text))


def test_the_kernel_logs(sample):
    machine = model("h100")
    machine.answer(NVIDIA_XML, installed=False)
    assert outcome("GpuDriver", logged(machine, sample("kernel/api-mismatch.log")))[:2] == ("fault", "fix-software")
    machine = logged(model("mi300x"), sample("kernel/amdgpu-mi300x-uncorrectable.log"))
    assert outcome("GpuEcc", machine) == ("fault", "reset", ["0000:68:00.0"])


def test_amd_smis_counters_as_the_kernel_gives_them(sample):
    blocks = re.findall(
        r"(\w+):\s+CORRECTABLE_COUNT: (\d+)\s+UNCORRECTABLE_COUNT: (\d+)", sample("amd-smi/metric-ecc.excerpt.txt")
    )
    assert blocks
    machine = Machine()
    add_mi300x(machine, "0000:05:00.0")
    files = {f"{block.lower()}_err_count": f"ue: {ue}\nce: {ce}" for block, ce, ue in blocks}
    machine.put(f"{folder_of(machine, '0000:05:00.0')}/ras", **files)
    assert verdict("GpuEcc", machine).status == "pass"
