import json
from collections import Counter

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.cli.capturing.masking import Masker
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.tools import ToolResult
from support.node import read, read_root

from examples.simulated_fleet.machine import Machine


@pytest.mark.parametrize(
    ("name", "count", "product", "family", "driver", "numa"),
    [
        ("rbln-stat-ca22x8.json", 8, "RBLN-CA22", "ATOM", "3.0.0", {0: 4, 1: 4}),
        ("rbln-stat-cr13x4.json", 4, "RBLN-CR13", "REBEL", "3.5.1", {0: 4}),
    ],
)
def test_rebellions(samples, name, count, product, family, driver, numa):
    text = (samples / "rbln" / name).read_text()
    machine = Machine()
    machine.answer(("rbln-stat", "--json"), text)
    for pci in (row["pci"] for row in json.loads(text)["devices"]):
        machine.function(pci["bus_id"], "1eff", pci["dev"][2:], "120000", numa_node=-1, driver="rebellions")
    reading = read(machine)
    major, minor, patch = driver.split(".")
    assert reading.labels("rebellions.ai/") == {
        "npu.present": "true",
        "npu.count": str(count),
        "npu.family": family,
        "npu.product": product,
        "driver-version.full": driver,
        "driver-version.major": major,
        "driver-version.minor": minor,
        "driver-version.patch": patch,
    }
    npus = reading.facts.npu
    assert (npus.cards, npus.dies, Counter(npu.numa_node for npu in npus.devices)) == (count, count, numa)
    if family == "REBEL":
        assert {npu.memory_mib for npu in npus.devices} == {150323855360 // 2**20}


def test_every_listed_rebellions_id_has_its_product(samples):
    block = (samples / "sysfs/pci.ids").read_text().partition("\n1eff ")[2]
    listed = [line.split()[:2] for line in block.splitlines()[1:] if "RBLN-" in line]
    assert listed
    for device_id, product in listed:
        machine = Machine()
        machine.function("0000:03:00.0", "1eff", device_id, "120000")
        assert read(machine).facts.npu.devices[0].product == {"RBLN-CA2": "RBLN-CA02"}.get(product, product)


@pytest.mark.parametrize(
    ("name", "physical", "logical", "device_id", "gfx", "simds", "cus", "vram"),
    [
        ("kfd-mi210.tar.gz", 8, 8, "740f", "gfx90a", "416", "104", None),
        ("kfd-mi308x.tar.gz", 8, 32, "74a2", "gfx942", "80", "20", "48G"),
        ("kfd-vega10.tar.gz", 2, 2, "6860", None, "256", "64", "16G"),
    ],
)
def test_kfd(unpack, name, physical, logical, device_id, gfx, simds, cus, vram):
    reading = read_root(unpack(f"amd/{name}", "sys/class/kfd/kfd"))
    gpus, labels = reading.facts.gpu, reading.labels("amd.com/gpu.")
    assert (gpus.usable, gpus.logical, {gpu.architecture for gpu in gpus.devices}) == (physical, logical, {gfx})
    assert [labels.get(key) for key in ("device-id", "simd-count", "cu-count", "vram")] == [device_id, simds, cus, vram]
    assert reading.labels()[f"beta.amd.com/gpu.cu-count.{cus}"] == str(logical)


def test_a_capture_keeps_no_serial_and_no_process(samples):
    text = (samples / "rbln/rbln-stat-ca22x8.json").read_text()
    real, masked = json.loads(text), json.loads(Masker().answer(ToolResult("ok", 0, text)).stdout)
    assert (bool(real["contexts"]), masked["contexts"]) == (True, [])
    assert len({row[key] for reply in (real, masked) for row in reply["devices"] for key in ("sid", "uuid")}) == 32
